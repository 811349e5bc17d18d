# Begins each of our scripts in a working copy.
set -eu
unset CONCIERGE_ALIAS CONCIERGE_SCRIPT CDPATH GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_LFS_SKIP_SMUDGE

# Names the git directory, or git would search upwards from a working copy that has lost its own `.git`.
git() {
    command git --git-dir=.git --work-tree=. -c core.quotePath=false "$@"
}

# Gives a setting to every git that the script starts from here on.
configure() {
    count=${GIT_CONFIG_COUNT:-0}
    export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" "GIT_CONFIG_COUNT=$((count + 1))"
}

# Hooks are switched off because one could make a command fail. Hooks from the config are switched off by name, so call
# this again in each other repository.
switch_off_hooks() {
    configure core.hooksPath /dev/null
    keys=$(git config --name-only --get-regexp '^hook\..*\.event$' 2> /dev/null) || return 0
    newline='
'
    keys=$keys$newline
    while [ -n "$keys" ]; do
        key=${keys%%"$newline"*}
        configure "${key%.event}.enabled" false
        keys=${keys#*"$newline"}
    done
}

switch_off_hooks

# Calls a function in the working copy, and then in each repository that one of them tracks, with its path in $at.
in_each_repository() (
    at=${2-}
    "$1"
    gitlinks | while IFS= read -r link; do
        if [ -e "./$link/.git" ]; then
            (cd "./$link" && switch_off_hooks && in_each_repository "$1" "$at$link/" < /dev/null)
        fi
    done
)

gitlinks() {
    git ls-files --stage -z | tr '\0' '\n' | sed -n 's/^160000 [0-9a-f]* [0-9].//p'
}

# Prints a description of a tracked path that differs whenever its type, content or mode does.
state_of() {
    if [ -L "./$1" ]; then
        echo "link $(readlink "./$1")"
    elif [ -f "./$1" ]; then
        echo "file $(git hash-object --no-filters -- "$1") $([ -x "./$1" ] && echo executable)"
    elif [ -e "./$1/.git" ]; then
        echo "repository $(cd "./$1" && git rev-parse HEAD)"
    elif [ -e "./$1" ]; then
        echo folder
    fi
}

