//! Why a schedule is refused, or has stopped.

catalogue! {
    schedule_needs_id() {
        en: "id is required: the schedule's name",
        zh: "必须有 id：定时任务的名称",
    }
    schedule_id_invalid() {
        en: "id must be a name of letters, digits, `.`, `_` and `-`",
        zh: "id 必须由字母、数字、`.`、`_` 和 `-` 组成",
    }
    schedule_id_taken(id) {
        en: "there is another schedule {id}; update it, or choose another id",
        zh: "已有定时任务 {id}；请修改它，或另选一个 id",
    }
    no_schedules(id) {
        en: "no schedule \"{id}\"; there are none",
        zh: "没有定时任务“{id}”；目前一个也没有",
    }
    no_such_schedule(id, known) {
        en: "no schedule \"{id}\"; use one of {known}",
        zh: "没有定时任务“{id}”；请使用以下之一：{known}",
    }
    too_many_schedules(limit) {
        en: "the limit is {limit} schedules; remove one first",
        zh: "定时任务最多 {limit} 个；请先删除一个",
    }
    schedule_run_open(id, ticket) {
        en: "the last run of {id} is still open, as {ticket}; let it end or cancel it",
        zh: "{id} 的上一次运行（{ticket}）尚未结束；请等它结束，或取消它",
    }
    zone_has_no_name() {
        en: "this machine's time zone has no name, so give tz, such as Asia/Shanghai",
        zh: "这台机器的时区没有名称，请指定 tz，例如 Asia/Shanghai",
    }
    no_such_zone(name) {
        en: "the time zone database (tzdata) has no zone \"{name}\". Name one like Asia/Shanghai or UTC",
        zh: "时区数据库（tzdata）里没有时区“{name}”。请使用 Asia/Shanghai 或 UTC 这样的名称",
    }
    cron_not_understood(cron, error) {
        en: "cron \"{cron}\" is not understood ({error}). It has five fields: minute, hour, day of the month, month \
             and weekday, as in \"0 9 * * 1-5\"",
        zh: "无法解析 cron“{cron}”（{error}）。它有五个字段：分、时、日、月、星期，例如 \"0 9 * * 1-5\"",
    }
    cron_never_due(cron) {
        en: "cron \"{cron}\" names a day that never comes",
        zh: "cron“{cron}”指定的日期永远不会到来",
    }
    cron_step_uneven(cron, size, unit, cycle) {
        en: "cron \"{cron}\" would not run every {size} {unit}, because a step starts anew each {cycle}. Use a step \
             that fits evenly, or list the times, as in \"0 0,5,10 * * *\"",
        zh: "cron“{cron}”不会每隔 {size} {unit}运行一次，因为步长每{cycle}都会重新计数。请使用能整除的步长，\
             或逐个列出时间，例如 \"0 0,5,10 * * *\"",
    }
    cron_minutes() {
        en: "minutes",
        zh: "分钟",
    }
    cron_hours() {
        en: "hours",
        zh: "小时",
    }
    cron_days() {
        en: "days",
        zh: "天",
    }
    cron_months() {
        en: "months",
        zh: "个月",
    }
    cron_hour() {
        en: "hour",
        zh: "小时",
    }
    cron_day() {
        en: "day",
        zh: "天",
    }
    cron_week() {
        en: "week",
        zh: "周",
    }
    cron_month() {
        en: "month",
        zh: "月",
    }
    cron_year() {
        en: "year",
        zh: "年",
    }
    schedule_runs_failed(count, ticket) {
        en: "{count} runs in a row have failed, the last as {ticket}",
        zh: "连续 {count} 次运行失败，最近一次是 {ticket}",
    }
    schedule_stopped(id, reason) {
        en: "Schedule {id} has stopped: {reason}. It runs no more until the operator enables it again",
        zh: "定时任务 {id} 已停止：{reason}。重新启用后才会再运行",
    }
    schedule_enable_hint(news, id) {
        en: "{news}, as with `concierge schedule enable {id}`.",
        zh: "{news}，例如运行 `concierge schedule enable {id}`。",
    }
}
