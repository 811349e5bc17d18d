//! The disk and the sandbox of a host.

catalogue! {
    disk_is_low(host, free, needed) {
        en: "The state directory's disk on host {host} has {free} MB left. New clones wait until it has {needed} MB. \
             Free some space, as with `concierge gc`.",
        zh: "主机 {host} 上状态目录所在的磁盘只剩 {free} MB。新的克隆会等到它有 {needed} MB 再开始。请释放空间，\
             例如运行 `concierge gc`。",
    }
    disk_is_full(host) {
        en: "The state directory's disk on host {host} is full, so work cannot go on. Free some space, as with \
             `concierge gc`.",
        zh: "主机 {host} 上状态目录所在的磁盘已满，工作无法继续。请释放空间，例如运行 `concierge gc`。",
    }
    no_isolation_gap() {
        en: "no gap in this machine's isolation is known, so there is nothing to accept",
        zh: "没有发现这台机器的隔离有缺口，因此无需接受",
    }
    grant_has_value() {
        en: "a Ticket's grants are stored, so --env takes only a name. Set a value with `grant` in the config",
        zh: "工单的授权会被保存，因此 --env 只接受名称。要设置值，请使用配置中的 `grant`",
    }
    too_many_grants(limit) {
        en: "a Ticket can have at most {limit} grants",
        zh: "一个工单最多有 {limit} 项授权",
    }
    directory_full(directory) {
        en: "the disk is full: {directory}",
        zh: "磁盘已满：{directory}",
    }
    not_a_plain_path(name) {
        en: "{name} is not a plain path",
        zh: "{name} 不是普通路径",
    }
}
