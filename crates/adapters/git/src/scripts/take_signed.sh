# Moves $branch from the commit $from to its signed copy $to, which is in $pack. It prints where the branch is then.
move() {
    git -c core.filesRefLockTimeout=1000 update-ref -m Signed "$branch" "$to" "$from"
}
git unpack-objects -q < "$pack"
if [ "$(git rev-parse --verify "$branch")" = "$from" ] && ! move; then
    # A lock that lasts this long was left by an attempt that was killed.
    rm -f ".git/$branch.lock" .git/HEAD.lock
    move
fi
git rev-parse --verify "$branch"
