# Prints a file that $own changes against $base, and that this sparse checkout leaves out.

fork=$(git merge-base "$base" "$own") || exit 0
git diff-tree -r --name-only --no-renames "$fork" "$own" > .git/changed
{
    git ls-files -t | sed -n 's/^S //p' | grep -Fxf .git/changed || :
    # A deleted file is not in the index.
    while IFS= read -r path; do
        [ -d "./${path%/*}" ] || [ "${path%/*}" = "$path" ] || printf '%s\n' "$path"
    done < .git/changed
} | sed -n 1p
