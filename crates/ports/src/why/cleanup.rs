//! Why a directory or a branch is not removed.

catalogue! {
    spared_elsewhere() {
        en: "its Ticket was finished on another host, without it",
        zh: "其工单已在另一台主机上完成，没有用到它",
    }
    spared_needed() {
        en: "an open Ticket or an unlanded result builds on it",
        zh: "有未结束的工单或尚未落地的结果以它为基础",
    }
    spared_unstored(cause) {
        en: "its result is not stored: {cause}",
        zh: "其结果尚未保存：{cause}",
    }
    spared_unlisted() {
        en: "it holds files that its result does not list",
        zh: "其中有结果未列出的文件",
    }
    spared_only_copy(file) {
        en: "it holds the only copy of {file}, which its result could not store",
        zh: "其中有 {file} 的唯一副本，而结果未能保存该文件",
    }
    spared_branch_inside(work) {
        en: "{work} in it has commits that are nowhere else",
        zh: "其中的 {work} 含有别处没有的提交",
    }
    spared_failure() {
        en: "its failure has not been dismissed",
        zh: "其失败尚未被忽略",
    }
    spared_changed() {
        en: "it was changed after its Ticket ended",
        zh: "它在工单结束后被改动过",
    }
    spared_uncollected() {
        en: "it may hold work that never reached a branch",
        zh: "其中可能有从未进入分支的工作",
    }
    spared_unreferenced() {
        en: "its commits are no longer in the project's repository",
        zh: "其提交已不在项目的仓库中",
    }
    spared_checked_out() {
        en: "it is checked out",
        zh: "它已被检出",
    }
    spared_unlanded_commits() {
        en: "it has commits that have not landed",
        zh: "它含有尚未落地的提交",
    }
}
