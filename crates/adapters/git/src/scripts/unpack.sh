# Unpacks the folder $kit. `remember` and `fill` are called for the project and for each submodule, with its number,
# its place in `.git`, its place in the working copy, and the way up from there. The options of `git clean` for what
# is to be kept follow. $is_used says whether anything has run in the working copy.

# Notes which files were tracked, so that those which the new commit lacks are removed even if they are ignored.
remember() {
    if [ -f ".git/${2}index" ]; then
        git --git-dir=".git/$2" -c core.fsmonitor=false ls-files -z --stage > "$kit/tracked-$1" 2> /dev/null || :
    fi
}

swap() {
    if [ ! -e "$kit/git/concierge" ] && [ -d .git/concierge ]; then
        mv .git/concierge "$kit/git/"
    fi
    if [ -e .git ]; then
        chmod -R u+w .git/ 2> /dev/null || :
    fi
    rm -rf .git
    mv "$kit/git" .git
}

fill() (
    # A sparse checkout has left it out.
    [ -d "./$3" ] || exit 0
    cd "./$3"
    if [ -n "$3" ]; then
        rm -rf .git
        printf 'gitdir: %s\n' "$4.git/${2%/}" > .git
    fi
    switch_off_hooks
    if [ -s "$4$kit/tracked-$1" ]; then
        git update-index -z --index-info < "$4$kit/tracked-$1"
        # Compares contents, so that a file which is right keeps its time.
        git update-index -q --ignore-submodules --unmerged --refresh > /dev/null 2>&1 || :
    fi
    git -c checkout.workers=0 reset --quiet --hard --no-recurse-submodules
    large_files=$4.git/${2}lfs/objects
    shift 4
    if $is_used; then
        # `git clean` does not see a repository in a tracked folder. A submodule gets its `.git` when its turn comes.
        git ls-tree -r -d -z --name-only HEAD | lines | while IFS= read -r folder; do
            [ ! -e "./$folder/.git" ] || rm -rf "./$folder/.git"
        done
        git clean --quiet -ffdx --exclude="/$kit" "$@"
    fi
    pass_over_all
    # The annex has the same large files, as hard links.
    rm -rf "$large_files"
)

# Nor does `git clean` look into a submodule that is left out.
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
    find "$kit/files" -mindepth 1 -maxdepth 1 -exec sh -c 'cp -RPpf "$@" .' sh {} +
    rm -rf "$kit"
}

