//! The fixed lines that we post on a Thread.

catalogue! {
    thread_asks_for_context() {
        en: "Would you like me to work on this? If so, reply here with what exactly you need.",
        zh: "需要我处理这件事吗？如果需要，请在这里回复具体要做什么。",
    }
    thread_status_done() {
        en: "Done.",
        zh: "已完成。",
    }
    thread_status_failed() {
        en: "This has ended without a result.",
        zh: "已结束，没有结果。",
    }
    thread_status_cancelled() {
        en: "Cancelled.",
        zh: "已取消。",
    }
    thread_status_asking() {
        en: "Waiting for an answer.",
        zh: "等待回复。",
    }
    thread_status_held() {
        en: "On hold. The operator can see why.",
        zh: "已挂起，管理员可以查看原因。",
    }
    thread_status_queued() {
        en: "Queued.",
        zh: "排队中。",
    }
    thread_status_checking() {
        en: "Checking the work.",
        zh: "正在检查。",
    }
    thread_status_pushing() {
        en: "Pushing the work.",
        zh: "正在推送。",
    }
    thread_status_working() {
        en: "Working on it.",
        zh: "正在处理。",
    }
    thread_files() {
        en: "The result's files:",
        zh: "成果的文件：",
    }
    thread_some_files(more) {
        en: "The result's files. The operator has {more} more.",
        zh: "成果的文件。管理员那里还有 {more} 个。",
    }
    thread_files_withheld(count) {
        en: "Files withheld because they hold a secret: {count}. The operator has them.",
        zh: "有 {count} 个文件含有密钥，没有发出。管理员那里有这些文件。",
    }
    thread_also_answered() {
        en: "Taken up with the other comments:",
        zh: "已与其他评论一并处理：",
    }
    thread_landed() {
        en: "This has been merged.",
        zh: "已合并。",
    }
    thread_failed() {
        en: "This could not be completed. The operator can see why.",
        zh: "这项任务未能完成，管理员可以查看原因。",
    }
    thread_cancelled() {
        en: "This was cancelled.",
        zh: "这项任务已取消。",
    }
    thread_merged() {
        en: "This was merged, so the work on it has ended.",
        zh: "已合并，相关工作到此结束。",
    }
    pushed_to_pull_request(commit) {
        en: "Pushed {commit:.12} to this pull request.",
        zh: "已将 {commit:.12} 推送到这个拉取请求。",
    }
    pushed_for_pulling(url, branch) {
        en: "I may not push to this pull request's branch. To take the commits, run `git pull {url} {branch}` on it.",
        zh: "我无权推送到这个拉取请求的分支。要取得这些提交，请在该分支上运行 `git pull {url} {branch}`。",
    }
    pushed_as(branch) {
        en: "Pushed as `{branch}`.",
        zh: "已推送为 `{branch}`。",
    }
    nothing_pushed(branch) {
        en: "Nothing was pushed. The operator has the commits, as `{branch}`.",
        zh: "没有推送任何内容。提交在管理员那里，分支是 `{branch}`。",
    }
    thread_approved(opinion) {
        en: "A second model has reviewed and approved this: {opinion}",
        zh: "已由另一个模型审查并通过：{opinion}",
    }
    thread_not_approved(opinion) {
        en: "Warning: the review did not approve this, and the operator has accepted it as it is: {opinion}",
        zh: "注意：审查未通过，管理员已按现状接受：{opinion}",
    }
    thread_no_verdict() {
        en: "Warning: the review gave no verdict, and the operator has accepted this without one.",
        zh: "注意：审查没有给出结论，管理员已直接接受。",
    }
}
