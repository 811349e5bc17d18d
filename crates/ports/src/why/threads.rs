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
}
