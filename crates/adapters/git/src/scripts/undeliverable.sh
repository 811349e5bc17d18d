# Prints a kind and a path for each piece of work that the branch would not carry, or would carry wrongly, in the form
# of a header of `git status`. Then it prints the status, for which $status has git's arguments.

found() {
    printf '# undeliverable %s %s\n' "$1" "$2"
}

is_declared() {
    git config -z --file .gitmodules --get-regexp '^submodule\..*\.path$' 2> /dev/null | tr '\0' '\n' | grep -Fxq -- "$1"
}

# Whether a submodule has changes, commits or a stash. A nested submodule at another commit counts. Work inside a nested
# submodule is found when that one is inspected. A submodule that git cannot read may hold work too.
has_work() (
    cd "./$1"
    [ -n "$(
        git --no-optional-locks status --porcelain --untracked-files=normal --ignore-submodules=dirty || echo failed
        git rev-list --max-count=1 --ignore-missing HEAD --branches refs/stash --not --remotes || echo failed
    )" ]
)

inspect() {
    gitlinks | while IFS= read -r link; do
        if [ ! -e "./$link/.git" ]; then
            [ -z "$(ls -A "./$link" 2> /dev/null)" ] || found submodule "$at$link"
        elif ! is_declared "$link"; then
            found repository "$at$link"
        elif has_work "$link"; then
            found submodule "$at$link"
        fi
    done
}

in_each_repository inspect

# Only the status 1 says that no file is encrypted.
if git grep -Eq "filter=($ciphers)" -- .gitattributes '*/.gitattributes' || [ $? != 1 ]; then
    git log -z --format= --name-only --no-renames --diff-filter=AM --ignore-missing HEAD --not "$base" --remotes |
        git check-attr --stdin -z filter | tr '\0' '\n' |
        while IFS= read -r path && read -r _ && read -r filter; do
            if echo "$filter" | grep -Eq "^($ciphers)(-.*)?$"; then
                found unencrypted "$path"
            fi
        done
fi

# Each of these steps looks at every file, so only a clone with a modified file takes more than the first.
listed=$(git $status)
if printf '%s\n' "$listed" | grep -q '^[12] .M'; then
    hide_untouched_changes
    listed=$(git $status)
fi
printf '%s\n' "$listed"
