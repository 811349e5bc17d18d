//! Why a Ticket has failed, waits or was stopped.

catalogue! {
    blocked_too_often(times, reason) {
        en: "blocked {times} time{times:#} in a row; last reason: {reason}",
        zh: "连续受阻 {times} 次；最近的原因：{reason}",
    }
    tried_times(error, times) {
        en: "{error} (tried {times} time{times:#})",
        zh: "{error}（已尝试 {times} 次）",
    }
    replaced_after_loss(successor) {
        en: "reopened as {successor} after the lost-worker procedure",
        zh: "worker 失联，已重开为 {successor}",
    }
    isolation_not_accepted() {
        en: "This Ticket is from outside, and this machine cannot isolate its worker in full. `concierge doctor` says \
             what is missing, and `concierge accept-isolation` lets such Tickets run all the same.",
        zh: "这个工单来自外部，而本机无法完全隔离它的 worker。`concierge doctor` 会说明缺少什么，`concierge accept-isolation` 可让这类工单照常运行。",
    }
    went_silent() {
        en: "It stopped answering.",
        zh: "它不再回应。",
    }
    was_cancelled() {
        en: "It was cancelled.",
        zh: "它被取消了。",
    }
    status_queued() {
        en: "queued",
        zh: "正在排队",
    }
    status_running() {
        en: "running",
        zh: "正在运行",
    }
    status_done() {
        en: "done",
        zh: "已完成",
    }
    status_failed() {
        en: "failed",
        zh: "已失败",
    }
    status_cancelled() {
        en: "cancelled",
        zh: "已取消",
    }
}
