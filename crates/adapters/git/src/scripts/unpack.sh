# Unpacks the folder $staging. `remember` and `fill` are called for the project and for each submodule. They take its
# number, its path in `.git`, its path in the working copy, the relative path back to the top, and the options of `git
# clean` for the files to keep. $is_used says whether anything has run in the working copy.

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

fill() (
    # A sparse checkout may have left this submodule out.
    [ -d "./$3" ] || exit 0
    cd "./$3"
    if [ -n "$3" ]; then
        rm -rf .git
        printf 'gitdir: %s\n' "$4.git/${2%/}" > .git
    fi
    switch_off_hooks
    if [ -s "$4$staging/tracked-$1" ]; then
        git update-index -z --index-info < "$4$staging/tracked-$1"
        # Compares contents, so that a file which is right keeps its time.
        git update-index -q --ignore-submodules --unmerged --refresh > /dev/null 2>&1 || :
    fi
    git -c checkout.workers=0 reset --quiet --hard --no-recurse-submodules
    large_files=$4.git/${2}lfs/objects
    shift 4
    if $is_used; then
        # `git clean` does not remove a repository in a tracked folder, so that is done here. A submodule gets its
        # `.git` back when it is filled.
        git ls-tree -r -d -z --name-only HEAD | lines | while IFS= read -r folder; do
            [ ! -e "./$folder/.git" ] || rm -rf "./$folder/.git"
        done
        git clean --quiet -ffdx --exclude="/$staging" "$@"
    fi
    hide_all_changes
    # The annex has the same large files, as hard links.
    rm -rf "$large_files"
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
    if $is_used; then
        in_each_repository empty_unfilled
    fi
    find "$staging/files" -mindepth 1 -maxdepth 1 -exec sh -c 'cp -RPpf "$@" .' sh {} +
    rm -rf "$staging"
}

