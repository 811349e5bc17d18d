//! Hosts that have lost their lease, and the engine's duties that keep failing.

catalogue! {
    no_such_host(id) {
        en: "no host \"{id}\"",
        zh: "没有主机“{id}”",
    }
    host_down(host) {
        en: "Host {host} has lost its lease. Its Tickets restart elsewhere, and its Routers' notices wait for it. If \
             it is gone for good, run `concierge host forget {host}`.",
        zh: "主机 {host} 已失去租约。它的工单会在别处重新开始，发给它的 Router 的通知会等它回来。如果它不再回来，\
             请运行 `concierge host forget {host}`。",
    }
    host_not_taken_over(host, error) {
        en: "Host {host} has lost its lease, and its Tickets cannot be taken over: {error}",
        zh: "主机 {host} 已失去租约，它的工单无法被接管：{error}",
    }
    host_has_lease(host, seconds) {
        en: "host {host} has its lease. Stop it, and try again in {seconds} s",
        zh: "主机 {host} 仍持有租约。请先停止它，{seconds} 秒后再试",
    }
    earlier_directory() {
        en: "The earlier Ticket's directory",
        zh: "先前工单的目录",
    }
    named_directory(path) {
        en: "Directory {path}",
        zh: "目录 {path}",
    }
    host_lost(host, directory) {
        en: "Host {host} was lost. {directory} stayed there, with every file and commit that was not pushed, and so \
             did its worker's chat. You start without them. Commands with effects outside it may have run already.",
        zh: "主机 {host} 已离线。{directory} 连同未推送的文件和提交都留在那里，worker 的对话也是。\
             这次从没有这些内容的状态开始。对外有影响的命令可能已经运行过。",
    }
    host_restart() {
        en: "host restart",
        zh: "主机重启",
    }
    duty_queue() {
        en: "starting queued Tickets",
        zh: "启动排队的工单",
    }
    duty_hourly_limits() {
        en: "keeping Sources to their hourly limits",
        zh: "执行来源的每小时上限",
    }
    duty_landing() {
        en: "landing results",
        zh: "合入成果",
    }
    duty_outbox() {
        en: "reaching workers and Routers",
        zh: "联系 worker 和 Router",
    }
    duty_mail(router) {
        en: "telling Router {router}",
        zh: "通知 Router {router}",
    }
    duty_trials() {
        en: "checking whether a provider or a remote is back",
        zh: "检查模型服务或远程仓库是否恢复",
    }
    duty_watch(ticket) {
        en: "watching {ticket}",
        zh: "监督 {ticket}",
    }
    duty_health() {
        en: "checking the database",
        zh: "检查数据库",
    }
    duty_poll() {
        en: "polling Sources",
        zh: "轮询来源",
    }
    duty_assess() {
        en: "assessing messages",
        zh: "判决消息",
    }
    duty_post() {
        en: "sending replies",
        zh: "发送回复",
    }
    duty_statuses() {
        en: "showing how work stands",
        zh: "显示工作状态",
    }
    duty_schedules() {
        en: "running schedules",
        zh: "运行定时任务",
    }
    duty_failing(problem) {
        en: "The engine keeps failing at {problem}. It goes on trying. Run `concierge doctor`.",
        zh: "引擎的这项工作持续失败：{problem}。它会继续尝试。请运行 `concierge doctor`。",
    }
    duty_finding_work() {
        en: "finding its work",
        zh: "查找待办的工作",
    }
    duty_job(lane) {
        en: "its job {lane}",
        zh: "它的任务 {lane}",
    }
    duty_panicked() {
        en: "it panicked, which is a bug in dsh-concierge",
        zh: "程序崩溃了，这是 dsh-concierge 的缺陷",
    }
}
