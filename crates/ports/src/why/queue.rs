//! What the merge queue is doing with a result.

catalogue! {
    queue_place(place) {
        en: "It is number {place} in the merge queue.",
        zh: "它在合并队列中排第 {place} 位。",
    }
    queue_is_next() {
        en: "It is next.",
        zh: "下一个就轮到它。",
    }
    queue_waits_behind(ticket) {
        en: "It waits its turn behind {ticket}.",
        zh: "它排在 {ticket} 之后等待。",
    }
    queue_is_paused() {
        en: "All work is paused, so it waits.",
        zh: "所有工作都已暂停，因此它在等待。",
    }
    queue_waits_for_host(host) {
        en: "It waits for host {host}, which has its commits and is down.",
        zh: "它在等待主机 {host}：提交在那台主机上，而它已离线。",
    }
    queue_has_turn(base) {
        en: "It has its turn, and is put on top of {base} as soon as a check tree is free.",
        zh: "已轮到它，一有空闲的检查目录就会把它放到 {base} 之上。",
    }
    queue_waits_for_tree() {
        en: "It waits for a free check tree.",
        zh: "它在等待空闲的检查目录。",
    }
    queue_is_checking(base) {
        en: "The check is running on top of {base}.",
        zh: "检查正在 {base} 之上运行。",
    }
    queue_checks_others() {
        en: "It waits for the check of other results.",
        zh: "它在等待其他成果的检查。",
    }
    queue_in_batch(results) {
        en: "It is in a batch of {results} result{results:#}.",
        zh: "它所在的批次共有 {results} 个成果。",
    }
    queue_is_moving(base) {
        en: "It is being merged into {base}.",
        zh: "正在把它合入 {base}。",
    }
    queue_worker_works(worker) {
        en: "{worker} is bringing it up to date.",
        zh: "{worker} 正在让它跟上基准。",
    }
    queue_worker_waits(worker) {
        en: "{worker} is to bring it up to date, and is waiting to go on.",
        zh: "{worker} 将让它跟上基准，目前在等待继续。",
    }
    queue_worker_needs_operator(worker) {
        en: "{worker} is to bring it up to date, and needs you.",
        zh: "{worker} 将让它跟上基准，目前需要你处理。",
    }
    queue_worker_has_ended(worker) {
        en: "{worker} has ended, and the queue is taking the result back.",
        zh: "{worker} 已结束，队列正在接回这个成果。",
    }
}
