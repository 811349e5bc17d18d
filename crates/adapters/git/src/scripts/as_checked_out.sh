# A file whose attributes came after its content, such as `eol=crlf` for one that was committed with CRLF, counts as
# changed although it is just what a checkout writes. It needs `hide_change.sh`.

# The entries of the index that a sparse checkout has not left out.
present() {
    git ls-files -z -t --stage -- "$@" | lines | sed -n 's/^H \(100\)/\1/p'
}

# Git takes a file that it has just written for unchanged, until something touches it. So it is made to compare those that
# it converts. `text=auto` converts none that was committed with CRLF, and only pointers are worth reading in Git LFS.
compare_converted() {
    listed=$(git rev-parse --absolute-git-dir)/concierge-converted
    present ':(attr:filter=lfs)' > "$listed"
    {
        present ':(attr:text)' ':(attr:crlf)' ':(attr:ident)' ':(attr:!text eol=lf)' ':(attr:!text eol=crlf)'
        present . ':(exclude,attr:!filter !working-tree-encoding)' ':(exclude,attr:filter=lfs)'
        if [ -s "$listed" ]; then
            cut -f 2- "$listed" | tr '\n' '\0' |
                xargs -0 git --literal-pathspecs grep --cached -z -L '^version https://' -- | lines |
                while IFS= read -r path; do present ":(literal)$path"; done
        fi
    } > "$listed.all"
    if [ -s "$listed.all" ]; then
        tr '\n' '\0' < "$listed.all" | git update-index -z --index-info
        git update-index -q --ignore-submodules --refresh > /dev/null || :
    fi
    rm "$listed" "$listed.all"
}

# For a checkout in which nothing has run yet.
pass_over_all() {
    compare_converted
    changed_files | while IFS= read -r path; do
        if can_be_filtered "$path"; then
            [ -n "${ours-}" ] || prepare
            pass_over "$path"
        fi
    done
}

# For a worker's clone, where a merge may have brought such attributes. A change of mode is the worker's.
pass_over_untouched() {
    changed_files | while IFS= read -r path; do
        if can_be_filtered "$path" && git cat-file --filters ":0:$path" 2> /dev/null | cmp -s - "./$path"; then
            [ -n "${ours-}" ] || prepare
            pass_over "$path"
        fi
    done
}

