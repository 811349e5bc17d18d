//! Why a Source cannot be added, used or read, and what became of its events.

catalogue! {
    no_such_source(id) {
        en: "no source \"{id}\"",
        zh: "没有来源“{id}”",
    }
    no_such_kind(name) {
        en: "this version has no kind of Source called {name}",
        zh: "当前版本没有名为 {name} 的来源类型",
    }
    source_id_invalid() {
        en: "--id must be 1 to 64 ASCII letters, digits, dots, dashes or underscores",
        zh: "--id 必须由 1 到 64 个 ASCII 字母、数字、点、短横线或下划线组成",
    }
    place_invalid() {
        en: "a place to answer in is a repository's owner/name, or a channel's id such as C0123ABCD",
        zh: "回复的位置应是仓库的“所有者/名称”，或 C0123ABCD 这样的频道 id",
    }
    source_config_damaged() {
        en: "its config is damaged. Add it again with `concierge source add`",
        zh: "它的配置已损坏。请用 `concierge source add` 重新添加",
    }
    source_token_in_database() {
        en: "its token is stored in the database, where none belongs. Add it again with `concierge source add` and \
             --token-file, --token-env or --token",
        zh: "它的令牌存在数据库里，而那里不应存放令牌。\
             请用 `concierge source add` 加上 --token-file、--token-env 或 --token 重新添加",
    }
    source_token_missing() {
        en: "it needs a token, and does not say where that is. Add it again with `concierge source add` and \
             --token-file, --token-env or --token",
        zh: "它需要令牌，但没有说明令牌在哪里。\
             请用 `concierge source add` 加上 --token-file、--token-env 或 --token 重新添加",
    }
    endpoint_of_harness(endpoint, segment) {
        en: "endpoint {endpoint} clashes with the Harness's own /{segment}; use one under /concierge/",
        zh: "端点 {endpoint} 与 Harness 自己的 /{segment} 冲突；请改用 /concierge/ 之下的路径",
    }
    endpoint_of_other_source(endpoint, theirs, source) {
        en: "endpoint {endpoint} clashes with {theirs} of Source {source}",
        zh: "端点 {endpoint} 与来源 {source} 的 {theirs} 冲突",
    }
    source_exists(id, objection) {
        en: "there is a Source {id} already, and {objection}. `concierge source show {id}` has its settings. Pass \
             --replace to replace it",
        zh: "来源 {id} 已存在，而且{objection}。可用 `concierge source show {id}` 查看它的设置。要替换它，\
             请加上 --replace",
    }
    source_of_other_kind(kind) {
        en: "it is of the kind {kind}",
        zh: "它的类型是 {kind}",
    }
    source_would_lose(settings) {
        en: "this would drop or change its {settings}",
        zh: "这样会丢掉或改变它的 {settings}",
    }
    source_would_be_enabled() {
        en: "it is disabled, and this would enable it",
        zh: "它已停用，这样会启用它",
    }
    source_just_disabled() {
        en: "the Source was just disabled",
        zh: "来源刚刚被停用",
    }
    source_does_not_listen() {
        en: "this kind of Source does not listen",
        zh: "这种来源不保持连接",
    }
    source_disconnected(reason) {
        en: "it has no connection: {reason}",
        zh: "没有连接：{reason}",
    }
    poll_counts(seen, stored, filtered, closed) {
        en: "{seen} notification{seen:#}, {stored} stored, {filtered} filtered, {closed} thread{closed:#} closed",
        zh: "{seen} 条通知，接收 {stored} 条，过滤 {filtered} 条，{closed} 个讨论串已关闭",
    }
    source_unusable(id, reason) {
        en: "Source {id} cannot be used: {reason}",
        zh: "来源 {id} 无法使用：{reason}",
    }
    source_unreadable(id, reason) {
        en: "Source {id} cannot be read: {reason}",
        zh: "无法读取来源 {id}：{reason}",
    }
    source_upgraded(id, alert) {
        en: "Source {id} now starts work and posts replies, for events from now on. Check who it allows with \
             `concierge source show --id {id}`, then run `concierge dismiss {alert}`.",
        zh: "从现在起，来源 {id} 会发起工作并回复。请用 `concierge source show --id {id}` 检查允许名单，\
             然后运行 `concierge dismiss {alert}`。",
    }
    source_imported_disabled(id) {
        en: "Source {id} has no token, so anyone who can reach it could now start work. It was imported disabled. Add \
             it again with `concierge source add --replace` and --token-file, or open it as it is with `concierge \
             source enable --id {id}`.",
        zh: "来源 {id} 没有令牌，任何能访问它的人都可以发起工作，因此导入时已停用。\
             请用 `concierge source add --replace` 加上 --token-file 重新添加，\
             或运行 `concierge source enable --id {id}` 按原样启用。",
    }
    source_body_unmapped(id, problem) {
        en: "Source {id} got a body that it cannot map: {problem}",
        zh: "来源 {id} 收到了无法映射的请求体：{problem}",
    }
    source_hourly_limit(id, limit) {
        en: "Source {id} has started {limit} Ticket{limit:#} within an hour, so its further ones wait their turn. Resume one \
             to start it now. `concierge source disable {id}` cancels all that wait.",
        zh: "来源 {id} 在一小时内已启动 {limit} 个工单，之后的工单会排队等待。恢复某个工单可让它立即开始。\
             `concierge source disable {id}` 会取消所有排队的工单。",
    }
    source_gone_while_waiting() {
        en: "Its Source was disabled or removed while it waited its turn.",
        zh: "排队期间，它的来源被停用或删除了。",
    }
    request_taken_back(actor) {
        en: "{actor} has taken the request back.",
        zh: "{actor} 撤回了请求。",
    }
    resolved_before_start() {
        en: "It was resolved before the work started.",
        zh: "工作开始前，问题已经解除。",
    }
    thread_was_merged(thread) {
        en: "Thread closed: {thread} was merged.",
        zh: "对话已关闭：{thread} 已合并。",
    }
    thread_was_closed(thread) {
        en: "Thread closed: {thread} was closed.",
        zh: "对话已关闭：{thread} 已关闭。",
    }
    follow_ups_used_up(thread) {
        en: "Pull request {thread} has used up its follow-ups, and has another review or failed check.",
        zh: "拉取请求 {thread} 的跟进次数已用完，但又有新的评审或失败的检查。",
    }
    thread_muted(thread) {
        en: "Thread {thread} is muted for bots, since only bots have written there for a while. What they write \
             starts nothing until a listed person writes there.",
        zh: "讨论串 {thread} 里一段时间只有机器人发言，已对机器人静音。名单内的人发言之前，它们的消息不会发起工作。",
    }
    message_was_edited(thread) {
        en: "A message on {thread} was edited before it was read, so it was not taken. Have it written again.",
        zh: "{thread} 上的一条消息在读取前被编辑过，因此未被受理。请让对方重新发一条。",
    }
    thread_unreadable(thread) {
        en: "Thread {thread} has news, and could not be read. If it is a request, file it yourself.",
        zh: "讨论串 {thread} 有新消息，但无法读取。如果它是一个请求，请自行提交。",
    }
}
