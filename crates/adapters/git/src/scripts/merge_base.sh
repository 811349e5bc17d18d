# Puts the branch at the merge of $own and $base, and prints that. It prints nothing if a worker has to do it.

# An earlier attempt may have been killed, or have merged an earlier base.
git merge --abort 2> /dev/null || :
head=$(git rev-parse HEAD)
if [ "$head" != "$own" ] && [ "$(git log -1 --format=%s)" = "$subject" ]; then
    git reset --quiet --keep "$own" || exit 0
fi
git fetch --quiet --no-tags --no-recurse-submodules origin "$base" || exit 0
if git merge --quiet --ff --no-edit --no-autostash --no-log -m "$subject" "$base" >&2; then
    command git submodule update --init --recursive >&2 || :
    git rev-parse HEAD
else
    git merge --abort || :
fi
