# Shows git again each file that `hide_change.sh` marked as unchanged, if it has changed since.

unhide_changes() {
    states=$(git rev-parse --absolute-git-dir)/concierge-setup/states
    [ -d "$states" ] || return 0
    (cd "$states" && find . -type f) | while IFS= read -r path; do
        if [ "$(state_of "${path#./}")" != "$(cat "$states/$path")" ]; then
            git update-index --no-assume-unchanged -- "${path#./}" 2> /dev/null || :
            rm "$states/$path"
        fi
    done
}

in_each_repository unhide_changes
