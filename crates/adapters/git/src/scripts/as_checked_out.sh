# A file whose attributes came after its content, such as `eol=crlf` for one that was committed with CRLF, counts as
# changed although it is just what a checkout writes. It needs `hide_change.sh`.

# Prints the entries of the index that a sparse checkout has not left out.
present() {
    git ls-files -z -t --stage -- "$@" | lines | sed -n 's/^H \(100\)/\1/p'
}

# Git assumes that a file it has just written is unchanged, until something touches it. This makes git compare the files
# that it converts. `text=auto` converts no file that was committed with CRLF, and of the files in Git LFS only pointers
# need reading. It sets $converts if there is such a file.
compare_converted() {
    converts=
    # In most repositories no file has such an attribute, which one listing shows.
    plain=':(exclude,attr:!crlf !ident !filter !working-tree-encoding'
    others=$(git ls-files -- . "$plain !text !eol)" "$plain -text)" "$plain text=auto)")
    [ -n "$others" ] || return 0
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
        converts=yes
        tr '\n' '\0' < "$listed.all" | git update-index -z --index-info
        git update-index -q --ignore-submodules --refresh > /dev/null || :
    fi
    rm "$listed" "$listed.all"
}

# Hides every change. It is for a fresh checkout, in which nothing has run yet.
hide_all_changes() {
    compare_converted
    # Git would read again every file that is as new as the index, which is most of them. Without a conversion, one can
    # differ only if the file system takes two names for the same.
    [ -n "$converts" ] || git config --get-regexp '^core\.(ignorecase|precomposeunicode)$' > /dev/null || return 0
    changed_files | while IFS= read -r path; do
        if can_be_filtered "$path"; then
            [ -n "${ours-}" ] || prepare
            hide_change "$path"
        fi
    done
}

# Hides only the files that equal what a checkout would write. It is for a worker's clone, where a merge may have
# brought new attributes. A change of mode stays visible, since it is the worker's.
hide_untouched_changes() {
    changed_files | while IFS= read -r path; do
        if can_be_filtered "$path" && git cat-file --filters ":0:$path" 2> /dev/null | cmp -s - "./$path"; then
            [ -n "${ours-}" ] || prepare
            hide_change "$path"
        fi
    done
}

