# Has git pass over what `setup` changed, and prints those paths. The files stay as they are. It may be repeated.
#
# A new file is excluded. A rewritten one gets a filter that gives the committed content for just the content that
# `setup` left, so a worker's own change shows at once. Any other is marked as unchanged, until `release.sh` finds it
# changed again.

# A folder with more new files than this is excluded as a whole. In another, a worker's own new files must show.
MANY=200

lines() {
    tr '\0' '\n'
}

pattern() {
    sed 's/[][\\*? ]/\\&/g; s|^|/|'
}

can_be_filtered() {
    [ -f "./$1" ] && [ ! -L "./$1" ] &&
        git -c diff.autoRefreshIndex=false diff-files --raw -- ":(literal)$1" | grep -q '^:\(100...\) \1 ' &&
        git check-attr filter -- "$1" | grep -Eq ': filter: (unspecified|unset|setup)$'
}

keep_in() {
    mkdir -p "$(dirname "$ours/$1")"
    cat > "$ours/$1"
}

set_aside() {
    git_dir=$(git rev-parse --absolute-git-dir)
    ours=$git_dir/concierge-setup
    mkdir -p "$ours" "$git_dir/info"
    git config filter.setup.clean 'f() {
        ours=$(git rev-parse --git-dir)/concierge-setup
        got=$(mktemp "$ours/got.XXXXXX" 2> /dev/null) || exec cat
        cat > "$got" && if cmp -s "$got" "$ours/after/$1"; then cat "$ours/before/$1"; else cat "$got"; fi
        status=$?; rm -f "$got"; return $status
    }; f %f'
    git config alias.adopt '!f() {
        cd "./$GIT_PREFIX"
        for path; do
            git -c core.quotePath=false ls-files --full-name -- "$path" | while IFS= read -r file; do
                rm -f "$(git rev-parse --git-dir)/concierge-setup/after/$file"
            done
            git ls-files -z -- "$path" | git update-index --no-assume-unchanged -z --stdin
            git add --force -- "$path" || return
            git add --renormalize -- "$path" 2> /dev/null || :
        done
    }; f'
    if ! git diff-index --cached --quiet HEAD; then
        git reset --quiet
    fi

    git diff --name-only -z --no-renames --no-ext-diff --ignore-submodules=dirty | lines | while IFS= read -r path; do
        if can_be_filtered "$path"; then
            git cat-file blob ":0:$path" | keep_in "before/$path"
            keep_in "after/$path" < "./$path"
            printf '\n"%s" filter=setup\n' "$(printf '%s\n' "$path" | pattern | sed 's/[\\"]/\\&/g')" >> "$git_dir/info/attributes"
            git update-index -- "$path"
        else
            state_of "$path" | keep_in "states/$path"
            git update-index --assume-unchanged -- "$path"
        fi
        printf '%s\n' "$at$path"
    done

    git ls-files -z --others --exclude-standard --directory --no-empty-directory | lines | while IFS= read -r path; do
        case $path in */)
            files=$(git ls-files -z --others --exclude-standard -- ":(literal)$path" | lines | head -n $((MANY + 1)))
            if [ "$(printf '%s\n' "$files" | wc -l)" -le $MANY ]; then
                path=$files
            fi
        esac
        printf '%s\n' "$path"
    done > "$ours/new"
    { echo; pattern < "$ours/new"; } >> "$git_dir/info/exclude"
    while IFS= read -r path; do printf '%s\n' "$at$path"; done < "$ours/new"
}

# The Harness keeps only the end of a long output.
in_each_repository set_aside > .git/changed-by-setup
head -n "$most" .git/changed-by-setup
rm .git/changed-by-setup
