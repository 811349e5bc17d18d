//! Why the panel does not repeat or undo an action.

catalogue! {
    request_done_already() {
        en: "a request with this key has been carried out meanwhile",
        zh: "带有这个 key 的请求已经执行过了",
    }
    cannot_undo(action) {
        en: "{action} can no longer be undone, because something has changed since",
        zh: "此后情况已有变化，{action} 操作无法再撤销",
    }
}
