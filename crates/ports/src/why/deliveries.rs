//! Why an outbound message has not arrived.

catalogue! {
    destination_gone(reason) {
        en: "destination permanently unreachable ({reason})",
        zh: "目的地已永久不可达（{reason}）",
    }
    destination_not_allowed() {
        en: "destination no longer allowed by the Source configuration",
        zh: "来源的配置已不允许发往这里",
    }
    destination_removed() {
        en: "it is no longer in `notify`",
        zh: "它已不在 `notify` 中",
    }
    notify_url_removed() {
        en: "notifyUrl is no longer set",
        zh: "notifyUrl 已不再设置",
    }
    channel_removed(channel) {
        en: "no channel implementation for \"{channel}\"",
        zh: "来源“{channel}”已不存在",
    }
    dealt_with_before_sent() {
        en: "it was dealt with before it was sent",
        zh: "发送之前已经处理完毕",
    }
    dropped_by_operator() {
        en: "dropped by the operator",
        zh: "已被管理员放弃",
    }
    status_has_no_source() {
        en: "the Source cannot be used for it",
        zh: "无法通过这个来源发送",
    }
    place_is_barred() {
        en: "we may not answer there",
        zh: "不允许在那里回复",
    }
    no_such_message(id) {
        en: "no message \"{id}\"",
        zh: "没有消息“{id}”",
    }
    already_delivered(id) {
        en: "message {id} has been delivered",
        zh: "消息 {id} 已经投递",
    }
    delivery_dropped() {
        en: "was dropped",
        zh: "已被丢弃",
    }
    delivery_rejected() {
        en: "was rejected",
        zh: "被拒收",
    }
    delivery_delayed() {
        en: "was delayed",
        zh: "迟迟未能送达",
    }
    delivery_failed(channel, outcome, reason, id) {
        en: "A message to {channel} {outcome}: {reason}. Run `concierge delivery retry {id}`, or `drop`.",
        zh: "发往 {channel} 的一条消息{outcome}：{reason}。请运行 `concierge delivery retry {id}` 或 `drop`。",
    }
    answer_not_posted(subject, reason, command, gist) {
        en: "The answer for {subject} was not posted, since {reason}. To post it, and answer there from now on, run \
             `{command}`. It says: {gist}",
        zh: "{subject} 的回复没有发出，因为 {reason}。要发出它并允许今后在那里回复，请运行 `{command}`。\
             回复内容：{gist}",
    }
    notify_url_takes_one() {
        en: "notifyUrl takes one item at a time",
        zh: "notifyUrl 一次只接受一条",
    }
}
