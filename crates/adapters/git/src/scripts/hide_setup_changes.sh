# Hides from git what `setup` changed, and prints those paths. The files stay as they are, and the script may be
# repeated. It needs `hide_change.sh` for tracked files. A new file is added to the excludes.

# A folder with more new files than this is excluded as a whole. In a smaller folder each file is excluded by name, so
# that a worker's own new files still show.
MANY=200

hide_setup_changes() {
    prepare
    if ! git diff-index --cached --quiet HEAD; then
        git reset --quiet
    fi

    changed_files | while IFS= read -r path; do
        hide_change "$path"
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
in_each_repository hide_setup_changes > .git/changed-by-setup
head -n "$most" .git/changed-by-setup
rm .git/changed-by-setup
