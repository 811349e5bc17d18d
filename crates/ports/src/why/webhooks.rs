//! Why a posted body is refused or cannot be mapped, and why a post of ours was not taken.

catalogue! {
    webhook_secret_wrong() {
        en: "the secret is wrong or missing",
        zh: "密钥错误或缺失",
    }
    webhook_rate_limited(limit) {
        en: "the limit is {limit} a minute",
        zh: "上限是每分钟 {limit} 次",
    }
    webhook_endpoint_relative() {
        en: "endpoint must be an absolute path. Add it again with `concierge source add`",
        zh: "端点必须是绝对路径。请用 `concierge source add` 重新添加",
    }
    webhook_without_reply() {
        en: "the Source no longer has --reply",
        zh: "这个来源已不再有 --reply",
    }
    body_too_large(limit) {
        en: "the limit is {limit} bytes",
        zh: "上限是 {limit} 字节",
    }
    body_not_json(error) {
        en: "the body is not JSON that we can read: {error}",
        zh: "请求体不是可读的 JSON：{error}",
    }
    body_has_too_many_values(limit) {
        en: "the body has more than {limit} values",
        zh: "请求体的值超过 {limit} 个",
    }
    body_has_too_many_events(limit) {
        en: "the body has more than {limit} events",
        zh: "请求体的事件超过 {limit} 个",
    }
    body_has_too_much_text(limit) {
        en: "the texts of its events have more than {limit} bytes",
        zh: "其中各事件的文本合计超过 {limit} 字节",
    }
    body_lacks(fields) {
        en: "the body lacks: {fields}",
        zh: "请求体缺少：{fields}",
    }
    body_lacks_a_part() {
        en: "the body lacks a part of it",
        zh: "请求体缺少其中的某个字段",
    }
    body_lacks_the_list() {
        en: "the body has no such list",
        zh: "请求体里没有这个列表",
    }
    body_name_too_long(key, limit) {
        en: "{key} is longer than {limit} characters",
        zh: "{key} 超过 {limit} 个字符",
    }
    body_name_has_control(key) {
        en: "{key} holds a control character",
        zh: "{key} 含有控制字符",
    }
    map_unreadable(reason) {
        en: "its map cannot be read: {reason}",
        zh: "无法读取它的映射：{reason}",
    }
    map_format_unknown(formats) {
        en: "use one of {formats}",
        zh: "请使用以下之一：{formats}",
    }
    map_key_wrong(key, problem) {
        en: "the map's {key}: {problem}",
        zh: "映射的 {key}：{problem}",
    }
    map_key_blank(key) {
        en: "the map's {key} is blank",
        zh: "映射的 {key} 为空",
    }
    map_variable_unknown(name) {
        en: "{name} is unknown. For a field of the body, write body.{name}",
        zh: "无法识别 {name}。要取请求体的字段，请写 body.{name}",
    }
    map_lacks_braces(key, field) {
        en: "the map's {key} is a template, in which a field is written as {{{{ {field} }}}}",
        zh: "映射的 {key} 是模板，其中的字段要写成 {{{{ {field} }}}}",
    }
    map_id_constant() {
        en: "the map's id reads nothing of the event, so every event would get the same one",
        zh: "映射的 id 没有用到事件的任何内容，所有事件会得到同一个 id",
    }
    map_id_without_item() {
        en: "the map's id does not use item, so all events of one body would get the same one",
        zh: "映射的 id 没有用到 item，同一请求体的所有事件会得到同一个 id",
    }
    bot_url_invalid() {
        en: "its URL is no http or https URL",
        zh: "它的网址不是 http 或 https 网址",
    }
    bot_refused(kind, code, words) {
        en: "{kind} answered {code}: {words}",
        zh: "{kind} 返回 {code}：{words}",
    }
    bot_answer_foreign(kind) {
        en: "the answer is not that of a {kind} bot",
        zh: "收到的不是 {kind} 机器人的应答",
    }
}
