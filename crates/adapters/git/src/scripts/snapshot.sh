# Prints the id of a tree with files as they are on disk, whatever has been staged or committed. It takes the options of
# `git add` that choose the files.
snapshot() (
    git_dir=$(git rev-parse --absolute-git-dir)
    export GIT_INDEX_FILE="$git_dir/concierge-index"
    rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"
    cp -p "$git_dir/index" "$GIT_INDEX_FILE"
    # The status 1 says that git has passed over a path, such as a nested repository with no commit.
    git add "$@" || [ $? = 1 ]
    git write-tree
    rm "$GIT_INDEX_FILE"
)

print_snapshot() {
    now=$(snapshot --update)
    printf '%s %s\n' "$now" "$at"
}

# $earlier is what `print_snapshot` has printed.
print_changes() {
    now=$(snapshot --update)
    printf '%s\n' "$earlier" | while IFS= read -r line; do
        if [ "${line#* }" = "$at" ]; then
            git diff-tree -r --name-only "${line%% *}" "$now" | while IFS= read -r path; do printf '%s\n' "$at$path"; done
        fi
    done
}

