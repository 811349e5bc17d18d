//! Why a file cannot be attached.

catalogue! {
    cannot_attach(name, reason) {
        en: "cannot attach {name}: {reason}",
        zh: "无法附加 {name}：{reason}",
    }
    attachment_path() {
        en: "a path in files",
        zh: "附件的路径",
    }
    attachment_too_large(limit) {
        en: "the limit is {limit} bytes a file",
        zh: "每个文件的上限是 {limit} 字节",
    }
    attachments_too_large(limit) {
        en: "the limit is {limit} bytes a message",
        zh: "每条消息的上限是 {limit} 字节",
    }
    attach_by_path_instead(reason) {
        en: "{reason}. A worker on this host can read it where it is, if the request gives its path",
        zh: "{reason}。如果在请求里写明路径，这台主机上的 worker 可以直接读取它",
    }
    attachment_not_in_folder(folder) {
        en: "it is not in {folder}, and was not attached in this chat. A project's own files need no attaching",
        zh: "它不在 {folder} 里，也没有在这个对话中附加过。项目自己的文件不需要附加",
    }
    attachment_outside_folder(folder) {
        en: "it is outside {folder}. The operator can attach it to a message",
        zh: "它在 {folder} 之外。管理员可以把它附加到消息里",
    }
    attachment_missing() {
        en: "there is no such file",
        zh: "文件不存在",
    }
    attachment_has_secret() {
        en: "it holds a configured secret",
        zh: "它含有配置中的密钥",
    }
    attachment_skipped() {
        en: "a folder's hidden files and installed packages are left out, unless they are named",
        zh: "文件夹里的隐藏文件和已安装的包会被略过，除非单独点名",
    }
    attachment_unreadable() {
        en: "it cannot be read",
        zh: "无法读取",
    }
    attached_folder_empty() {
        en: "the folder is empty",
        zh: "文件夹是空的",
    }
    attachment_not_kept() {
        en: "this Harness does not keep it as a file",
        zh: "当前的 Harness 没有把它保存为文件",
    }
    session_has_no_folder() {
        en: "files: this Session has no folder",
        zh: "files：这个会话没有文件夹",
    }
}
