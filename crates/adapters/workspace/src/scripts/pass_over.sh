# Has git pass over a change to a tracked file that is not the worker's. The file stays as it is.
#
# A rewritten file gets a filter that gives the committed content for just the present content, so a worker's own change
# shows at once. Any other is marked as unchanged, until `release.sh` finds it changed again.

lines() {
    tr '\0' '\n'
}

pattern() {
    sed 's/[][\\*? ]/\\&/g; s|^|/|'
}

changed_files() {
    git diff --name-only -z --no-renames --no-ext-diff --ignore-submodules=dirty | lines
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

# It is called in a repository before `pass_over`.
prepare() {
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

# Fails if git would convert even what the filter gives.
give_filter() {
    entry=$(git ls-files --stage -- ":(literal)$1")
    git cat-file blob ":0:$1" | keep_in "before/$1" && keep_in "after/$1" < "./$1" || return
    # With `auto`, git leaves the line endings of a file that was committed with CRLF.
    text=$(git ls-files --eol -- ":(literal)$1" | sed -nE 's/^i\/(crlf|mixed) .*/ text=auto/p')
    printf '"%s" filter=setup%s\n' "$(printf '%s\n' "$1" | pattern | sed 's/[\\"]/\\&/g')" "$text" | keep_in "attributes/$1"
    { echo; cat "$ours/attributes/$1"; } >> "$git_dir/info/attributes"
    git update-index -- "$1" && [ "$(git ls-files --stage -- ":(literal)$1")" = "$entry" ] && return
    printf '%s\n' "$entry" | git update-index --index-info
    return 1
}

pass_over() {
    if ! { can_be_filtered "$1" && give_filter "$1"; }; then
        state_of "$1" | keep_in "states/$1"
        git update-index --assume-unchanged -- "$1"
    fi
}

