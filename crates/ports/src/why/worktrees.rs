//! Giving the operator a result in a worktree.

catalogue! {
    worktree_place_taken(path) {
        en: "{path} is in use already. Name a directory that is new or empty.",
        zh: "{path} 已被占用。请指定一个新目录或空目录。",
    }
    worktree_was_changed(path) {
        en: "The worktree {path} has changes or commits of your own, so it stays as it is. Name another directory.",
        zh: "工作树 {path} 中有你自己的改动或提交，因此保持不变。请指定另一个目录。",
    }
    worktree_has_live_file(file) {
        en: "The commit changes {file}, which your git runs or takes settings from. A checkout could run a worker's \
             code outside the sandbox, so read the diff and check the commit out by hand.",
        zh: "该提交改动了 {file}，而你的 git 会运行它或从中读取设置。检出可能会在沙箱之外运行 worker 的代码，因此请先阅读差异，再手动检出该提交。",
    }
}
