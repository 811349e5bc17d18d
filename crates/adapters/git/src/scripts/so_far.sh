# Points $name at a commit with the files as they are on disk. It needs `snapshot.sh`. The name lies outside `refs/`,
# where no listing of the worker's shows it.

files=$(snapshot --all --ignore-errors)
commit=$(git rev-parse --verify HEAD)
if [ "$files" != "$(git rev-parse "$commit^{tree}")" ]; then
    commit=$(git commit-tree --no-gpg-sign -p "$commit" -m 'Work that is not committed yet' "$files")
fi
echo "$commit" > ".git/$name"
