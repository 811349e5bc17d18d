# Has git pass over what `setup` changed, and prints those paths. The files stay as they are. It may be repeated.
# It needs `hide_change.sh`, for the tracked files. A new file is excluded.

# A folder with more new files than this is excluded as a whole. In another, a worker's own new files must show.
MANY=200

set_aside() {
    prepare
    if ! git diff-index --cached --quiet HEAD; then
        git reset --quiet
    fi

    changed_files | while IFS= read -r path; do
        pass_over "$path"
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
