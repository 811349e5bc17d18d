//! Why Slack gave nothing.

catalogue! {
    slack_answered_http(status) {
        en: "Slack answered HTTP {status}",
        zh: "Slack 返回 HTTP {status}",
    }
    slack_refused(error, method) {
        en: "Slack answered {error} to {method}",
        zh: "Slack 对 {method} 返回 {error}",
    }
    slack_refused_for_scope(error, method, scope) {
        en: "Slack answered {error} to {method} (the app needs {scope})",
        zh: "Slack 对 {method} 返回 {error}（应用需要 {scope} 权限）",
    }
    slack_token_expired(error) {
        en: "Slack answered {error}: with token rotation, a token ends after 12 hours. Use an app without rotation, or keep the token's file fresh",
        zh: "Slack 返回 {error}：开启令牌轮换后，令牌 12 小时就会过期。请改用未开启轮换的应用，或及时更新令牌文件",
    }
    slack_answer_unreadable(error) {
        en: "Slack's answer cannot be read: {error}",
        zh: "无法解析 Slack 的应答：{error}",
    }
    slack_refuses_connection() {
        en: "Slack does not take the connection",
        zh: "Slack 不接受连接",
    }
    slack_closed_connection() {
        en: "Slack has closed the connection",
        zh: "Slack 关闭了连接",
    }
    slack_is_silent() {
        en: "Slack has fallen silent",
        zh: "Slack 没有响应",
    }
    slack_socket_mode_off() {
        en: "Socket Mode is turned off for the app",
        zh: "这个应用的 Socket Mode 已关闭",
    }
    slack_needs_token() {
        en: "it has no token",
        zh: "没有令牌",
    }
    slack_needs_app_token() {
        en: "it has no app-level token",
        zh: "没有应用级令牌",
    }
    slack_needs_bot_token() {
        en: "its token must be the bot's, which begins with xoxb-",
        zh: "必须使用机器人的令牌，它以 xoxb- 开头",
    }
    slack_needs_member_id(name) {
        en: "{name} is a name. --allow takes a member id such as U0123ABCD, from the person's profile",
        zh: "{name} 是名字。--allow 需要 U0123ABCD 这样的成员 id，可在此人的个人资料中找到",
    }
    slack_address_incomplete() {
        en: "the address names no channel and thread",
        zh: "地址中没有频道和讨论串",
    }
    slack_channel_shared(name) {
        en: "{name} is shared with another organisation",
        zh: "{name} 已与其他组织共享",
    }
    slack_file_too_large(limit) {
        en: "it has more than {limit} bytes",
        zh: "超过 {limit} 字节",
    }
    slack_file_elsewhere() {
        en: "it is not stored in Slack",
        zh: "它没有存放在 Slack 里",
    }
}
