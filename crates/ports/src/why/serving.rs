//! The server of a preview, and the link to it.

catalogue! {
    preview_setup_failed() {
        en: "That was the project's `setup`, so `preview` was not run.",
        zh: "以上来自项目的 `setup`，因此没有运行 `preview`。",
    }
    preview_never_answered(port, seconds) {
        en: "Nothing answered on port {port} within {seconds} second{seconds:#}. `preview` must listen on the port in $PORT.",
        zh: "{seconds} 秒内端口 {port} 没有任何应答。`preview` 必须监听 $PORT 中的端口。",
    }
    preview_in_background() {
        en: "`preview` must keep running in the foreground, and listen on the port in $PORT.",
        zh: "`preview` 必须在前台持续运行，并监听 $PORT 中的端口。",
    }
    link_not_opened(error) {
        en: "The link to the preview could not be opened: {error}",
        zh: "无法打开预览的链接：{error}",
    }
    link_has_other_host() {
        en: "This is not the link of a running preview.",
        zh: "这不是正在运行的预览的链接。",
    }
    link_not_answered(error) {
        en: "The preview's server does not answer: {error}",
        zh: "预览的服务器没有应答：{error}",
    }
}
