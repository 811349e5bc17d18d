# Hides from git a change to a tracked file that the worker did not make. The file stays as it is.
#
# A rewritten file gets a filter that turns exactly its present content into the committed content, so a worker's own
# change shows at once. A file that is deleted, or cannot have a filter, is marked as unchanged until
# `unhide_changes.sh` finds that it has changed again.

lines() {
    tr '\0' '\n'
}

pattern() {
    sed 's/[][\\*? ]/\\&/g; s|^|/|'
}

changed_files() {
    git diff --name-only -z --no-renames --no-ext-diff --ignore-submodules=dirty | lines
}

filter_of() {
    git check-attr -z filter -- "$1" | lines | sed -n '$p'
}

# Whether a file can get our filter. A file whose own filter this clone lacks cannot, since its attribute must stay to
# identify it as encrypted.
can_be_filtered() {
    [ -f "./$1" ] && [ ! -L "./$1" ] &&
        git -c diff.autoRefreshIndex=false diff-files --raw -- ":(literal)$1" | grep -q '^:\(100...\) \1 ' &&
        case $(filter_of "$1") in
            unspecified | unset) ;;
            *) git config "filter.$(filter_of "$1").clean" || git config "filter.$(filter_of "$1").process" ;;
        esac > /dev/null
}

# Defines a filter. It takes the filter's name, and the clean command for any content other than the hidden change.
define_filter() {
    git config "filter.$1.clean" 'f() {
        ours=$(git rev-parse --git-dir)/concierge-setup
        got=$(mktemp "$ours/got.XXXXXX" 2> /dev/null) || { otherwise; return; }
        cat > "$got" && if cmp -s "$got" "$ours/after/$1"; then cat "$ours/before/$1"; else otherwise < "$got"; fi
        status=$?; rm -f "$got"; return $status
    }; otherwise() ( '"$2"'
    ); f %f'
}

keep_in() {
    mkdir -p "$(dirname "$ours/$1")"
    cat > "$ours/$1"
}

# Call this once in each repository before `hide_change`.
prepare() {
    git_dir=$(git rev-parse --absolute-git-dir)
    ours=$git_dir/concierge-setup
    mkdir -p "$ours" "$git_dir/info"
    define_filter setup cat
    git config alias.adopt '!f() {
        cd "./$GIT_PREFIX"
        git_dir=$(git rev-parse --absolute-git-dir); ours=$git_dir/concierge-setup
        for path; do
            git -c core.quotePath=false ls-files --full-name -- "$path" | while IFS= read -r file; do
                [ -f "$ours/attributes/$file" ] || continue
                grep -vxFf "$ours/attributes/$file" "$git_dir/info/attributes" > "$ours/others"
                mv "$ours/others" "$git_dir/info/attributes"
            done
            git ls-files -z -- "$path" | git update-index --no-assume-unchanged -z --stdin
            git add --force -- "$path" || return
            git add --renormalize -- "$path" 2> /dev/null || :
        done
    }; f'
}

remove_filter() {
    [ -f "$ours/attributes/$1" ] || return 0
    grep -vxFf "$ours/attributes/$1" "$git_dir/info/attributes" > "$ours/others" || :
    mv "$ours/others" "$git_dir/info/attributes"
    rm "$ours/attributes/$1"
}

# Gives a file these attributes. It undoes that and fails if git would still convert the filter's output.
try_attributes() {
    printf '"%s" %s\n' "$(printf '%s\n' "$1" | pattern | sed 's/[\\"]/\\&/g')" "$2" | keep_in "attributes/$1"
    { echo; cat "$ours/attributes/$1"; } >> "$git_dir/info/attributes"
    git update-index -- "$1" && [ "$(git ls-files --stage -- ":(literal)$1")" = "$entry" ] && return
    printf '%s\n' "$entry" | git update-index --index-info
    remove_filter "$1"
    return 1
}

add_filter() {
    remove_filter "$1"
    entry=$(git ls-files --stage -- ":(literal)$1")
    own=$(filter_of "$1") filter=setup
    if [ "$own" != unspecified ] && [ "$own" != unset ]; then
        # The file's own filter, such as that of Git LFS, still applies to what the worker writes.
        filter=setup-$own
        clean=$(git config "filter.$own.clean") && define_filter "$filter" "$clean" || return
        for key in smudge required; do
            if value=$(git config "filter.$own.$key"); then git config "filter.$filter.$key" "$value"; fi
        done
    fi
    git cat-file blob ":0:$1" | keep_in "before/$1" && keep_in "after/$1" < "./$1" || return
    # With `auto`, git leaves the line endings of a file that was committed with CRLF.
    text=$(git ls-files --eol -- ":(literal)$1" | sed -nE 's/^i\/(crlf|mixed) .*/ text=auto/p')
    # The attempts switch off more and more of git's conversions, so that as few as possible are off.
    for off in '' ' -ident' ' -text' ' -text -ident !working-tree-encoding'; do
        try_attributes "$1" "filter=$filter$text$off" && return
    done
    return 1
}

hide_change() {
    if can_be_filtered "$1"; then
        # If the filter fails, the file shows as changed. Marking it as unchanged instead would hide the worker's edits,
        # and `git stash` would lose them.
        add_filter "$1" || :
    else
        state_of "$1" | keep_in "states/$1"
        git update-index --assume-unchanged -- "$1"
    fi
}

