# Unpacks the folder $staging. `remember` and `fill` are called for the project and for each submodule. They take its
# number, its path in `.git`, its path in the working copy, the relative path back to the top, and the options of `git
# clean` for the files to keep. $is_used says whether anything has run in the working copy,
# $may_have_submodules whether to look for any, and $copies_index whether each index is saved for the next checkout.

# Notes which files were tracked, so that those which the new commit lacks are removed even if they are ignored.
remember() {
    if [ -f ".git/${2}index" ]; then
        git --git-dir=".git/$2" -c core.fsmonitor=false ls-files -z --stage > "$staging/tracked-$1" 2> /dev/null || :
    fi
}

swap() {
    if [ ! -e "$staging/git/concierge" ] && [ -d .git/concierge ]; then
        mv .git/concierge "$staging/git/"
    fi
    if [ -e .git ]; then
        chmod -R u+w .git/ 2> /dev/null || :
    fi
    rm -rf .git
    mv "$staging/git" .git
}

# Lets a list of names with any characters pass through `sort`. A second call undoes the first.
swap_separators() {
    tr '\0\n' '\n\0'
}

# Prepares the index, so that `git reset` writes each file that has been touched since the last checkout and no other.
# The saved index tells which those are. An entry that is added here counts as touched. $1 is what `remember` has noted.
mark_touched() {
    # Other attributes may convert any file in another way.
    git diff-index --cached --quiet HEAD -- .gitattributes '*/.gitattributes' || rm -f "$git_path/index"
    {
        git ls-files -z -t --stage | swap_separators | LC_ALL=C sed -n 's/^H //p'
        [ ! -f "$1" ] || swap_separators < "$1"
    } | LC_ALL=C sort | LC_ALL=C uniq -u | swap_separators | git update-index -z --index-info
}

fill() (
    # A sparse checkout may have left this submodule out.
    [ -d "./$3" ] || exit 0
    cd "./$3"
    if [ -n "$3" ]; then
        rm -rf .git
        printf 'gitdir: %s\n' "$4.git/${2%/}" > .git
    fi
    switch_off_hooks
    git_path=$4.git/$2 tracked=$4$staging/tracked-$1 index_copy=$4.git/concierge-index-$1
    shift 4
    if $is_used; then
        mark_touched "$tracked"
        # The checkout would obey a `.gitattributes` that was left behind, and follow a link that has replaced a folder.
        git clean --quiet -ffdx --exclude="/$staging" "$@"
    fi
    git -c checkout.workers=0 reset --quiet --hard --no-recurse-submodules
    if $is_used; then
        # `git clean` does not remove a repository in a tracked folder, so that is done here. A submodule gets its
        # `.git` back when it is filled.
        git ls-tree -r -d -z --name-only HEAD | lines | while IFS= read -r folder; do
            [ ! -e "./$folder/.git" ] || rm -rf "./$folder/.git"
        done
        git clean --quiet -ffdx --exclude="/$staging" "$@"
    fi
    hide_all_changes
    if $copies_index; then
        # The copy keeps its time, from which git knows to distrust it about the files of that same second.
        cp -p "$git_path/index" "$index_copy"
    fi
    # The annex has the same large files, as hard links.
    rm -rf "$git_path/lfs/objects"
)

# Empties each submodule that is left out, since `git clean` does not look into those.
empty_unfilled() {
    gitlinks | while IFS= read -r link; do
        if [ -d "./$link" ] && [ ! -e "./$link/.git" ]; then
            rm -rf "./$link" && mkdir "./$link"
        fi
    done
}

finish() {
    if $is_used && $may_have_submodules; then
        in_each_repository empty_unfilled
    fi
    find "$staging/files" -mindepth 1 -maxdepth 1 -exec sh -c 'cp -RPpf "$@" .' sh {} +
    rm -rf "$staging"
}

