//! Ways to put reasons together, limits, and the failures that any request can meet.

catalogue! {
    labelled(label, reason) {
        en: "{label}: {reason}",
        zh: "{label}：{reason}",
    }
    with_remark(subject, remark) {
        en: "{subject} ({remark})",
        zh: "{subject}（{remark}）",
    }
    two_clauses(first, second) {
        en: "{first}; {second}",
        zh: "{first}；{second}",
    }
    two_sentences(first, second) {
        en: "{first} {second}",
        zh: "{first} {second}",
    }
    with_more_problems(first, count) {
        en: "{first} (and {count} more)",
        zh: "{first}（另有 {count} 个问题）",
    }
    value_too_long(name, limit) {
        en: "{name} is too long: the limit is {limit} characters",
        zh: "{name} 过长：上限是 {limit} 个字符",
    }
    value_required(name) {
        en: "{name} is required",
        zh: "必须有 {name}",
    }
    no_such_thing(kind, id) {
        en: "no {kind} \"{id}\"",
        zh: "找不到 {kind}“{id}”",
    }
    not_a_regular_file() {
        en: "it is not a regular file",
        zh: "不是普通文件",
    }
    larger_than(size) {
        en: "it is larger than {size}",
        zh: "大于 {size}",
    }
    more_bytes_than(limit) {
        en: "it is larger than {limit} bytes",
        zh: "大于 {limit} 字节",
    }
    not_utf8() {
        en: "it is not UTF-8 text",
        zh: "不是 UTF-8 文本",
    }
    must_be_a_day(name) {
        en: "{name} must be a date such as 2027-03-09, today, yesterday, or days ago such as 7d",
        zh: "{name} 必须是 2027-03-09 这样的日期、today、yesterday，或 7d 这样的天数",
    }
    project_not_among(name, known) {
        en: "no project {name}; the projects are {known}",
        zh: "没有项目 {name}；现有的项目是 {known}",
    }
    host_id_in_use(id, home) {
        en: "hostId {id} is in use by {home}; give each host its own",
        zh: "hostId {id} 已被 {home} 使用；请给每台主机设置不同的值",
    }
    store_conflict() {
        en: "another change came first",
        zh: "另一项改动抢先提交了",
    }
    store_full() {
        en: "the disk is full, so nothing was stored. Free some space and try again",
        zh: "磁盘已满，没有保存任何内容。请释放空间后重试",
    }
    store_failed(error) {
        en: "the database failed: {error}",
        zh: "数据库出错：{error}",
    }
    on_host(host, reason) {
        en: "on host {host}, {reason}",
        zh: "在主机 {host} 上，{reason}",
    }
    and_more(count) {
        en: "{count} more",
        zh: "另有 {count} 项",
    }
    two_lines(first, second) {
        en: "{first}\n{second}",
        zh: "{first}\n{second}",
    }
}
