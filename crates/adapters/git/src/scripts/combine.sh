# Merges $result into $tip, which is checked out. It prints `conflict` and the files, or leaves HEAD at the outcome and
# prints `rebased` or `merged`.

# A commit that was squashed or dropped is not in the base's history, so its changes would count as the result's own.
# $left_out has a `-p` option for each such commit, which makes it a parent of a temporary base.
start=$tip
if [ -n "$left_out" ]; then
    start=$(git commit-tree -p "$tip" $left_out -m Base "$tip^{tree}")
    git reset --quiet --soft "$start"
fi

if ! git -c rerere.enabled=false merge --quiet --no-ff --no-edit --no-autostash --no-verify-signatures -m Merge "$result" >&2; then
    conflicts=$(git diff --name-only --diff-filter=U | head -n 50)
    [ -n "$conflicts" ] || exit 1
    git merge --abort || :
    echo conflict
    printf '%s\n' "$conflicts"
    exit 0
fi

# A rebase loses what was done in a merge commit, such as resolving a conflict. The merged files then count.
if $rebases; then
    merged=$(git rev-parse HEAD)
    if git rebase --quiet --no-autostash --no-autosquash --onto "$tip" "$start" "$result" >&2 &&
        git diff-tree --quiet -r "$merged" HEAD; then
        echo rebased
        exit 0
    fi
    git rebase --abort 2> /dev/null || :
    git reset --quiet --hard "$merged"
fi
echo merged
