//! Secrets that cannot be read, and secrets that were kept from leaving. No entry holds a secret.

catalogue! {
    token_file_unreadable(path, reason) {
        en: "cannot read token file {path}: {reason}",
        zh: "无法读取令牌文件 {path}：{reason}",
    }
    variable_not_set(name) {
        en: "environment variable {name} is not set",
        zh: "环境变量 {name} 未设置",
    }
    variable_unusable(name, reason) {
        en: "environment variable {name} cannot be used: {reason}",
        zh: "环境变量 {name} 无法使用：{reason}",
    }
    secret_is_empty() {
        en: "it is empty",
        zh: "内容为空",
    }
    secret_has_several_lines() {
        en: "it has more than one line",
        zh: "内容不止一行",
    }
    copy_files_unreadable(directory, error) {
        en: "cannot read the `copy` files in {directory}: {error}",
        zh: "无法读取 {directory} 中的 `copy` 文件：{error}",
    }
    secret_from_config() {
        en: "a secret from the config",
        zh: "配置中的一个密钥",
    }
    secret_private_key() {
        en: "a private key",
        zh: "一个私钥",
    }
    secret_token(owner) {
        en: "a token for {owner}",
        zh: "一个 {owner} 令牌",
    }
    secret_from_copy_file(file) {
        en: "a value from the copy file {file}",
        zh: "复制的文件 {file} 中的一个值",
    }
    secret_blanked(ticket, secret, alert) {
        en: "Ticket {ticket} quoted {secret}, which was blanked before it left this machine. A model has seen it, so \
             replace it if it matters. Then run `concierge dismiss {alert}`.",
        zh: "工单 {ticket} 引用了{secret}，发出前已被遮盖。模型已经见过它，如果它很重要，请更换。\
             然后运行 `concierge dismiss {alert}`。",
    }
    secret_files_withheld(ticket, names, alert) {
        en: "Ticket {ticket} has files that hold a secret, and were not posted: {names}. Read them with `concierge \
             ticket cat {ticket} PATH`. Then run `concierge dismiss {alert}`.",
        zh: "工单 {ticket} 的这些文件含有密钥，没有发出：{names}。可用 `concierge ticket cat {ticket} PATH` 查看。\
             然后运行 `concierge dismiss {alert}`。",
    }
}
