# Prints a file that $own changes against $base, and that this sparse checkout leaves out.

# A base that the clone lacks shares nothing with $own, and neither does one for which git exits with 1.
git rev-parse --quiet --verify "$base^{commit}" > /dev/null && fork=$(git merge-base "$base" "$own") || exit $(($? != 1))
git diff-tree -r --name-only --no-renames "$fork" "$own" > .git/changed
{
    git ls-files -t | sed -n 's/^S //p' | grep -Fxf .git/changed || :
    # A deleted file is not in the index.
    while IFS= read -r path; do
        [ -d "./${path%/*}" ] || [ "${path%/*}" = "$path" ] || printf '%s\n' "$path"
    done < .git/changed
} | sed -n 1p
