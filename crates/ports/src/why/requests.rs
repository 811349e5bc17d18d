//! Why a Router's or the operator's request about a Ticket is turned down.

catalogue! {
    operator_needed(action) {
        en: "only the operator can {action}. Tell them, and end your turn",
        zh: "只有管理员可以{action}。请告诉管理员，然后结束这一轮",
    }
    to_attach_files() {
        en: "attach files",
        zh: "附加文件",
    }
    to_accept_ci_change() {
        en: "accept a change to CI definitions",
        zh: "接受对 CI 配置的改动",
    }
    to_accept_unapproved() {
        en: "accept work that a review holds back",
        zh: "接受审查未通过的工作",
    }
    to_land() {
        en: "land a result",
        zh: "合入成果",
    }
    to_discard() {
        en: "discard a result",
        zh: "弃用成果",
    }
    to_change_time() {
        en: "change a ticket's time",
        zh: "更改工单的时间",
    }
    to_dismiss_alert() {
        en: "dismiss an alert",
        zh: "忽略警报",
    }
    to_start_early() {
        en: "start a ticket before its time",
        zh: "提前开始工单",
    }
    to_pass_hourly_limit() {
        en: "start a ticket before its turn",
        zh: "让工单插队开始",
    }
    to_grant_budget() {
        en: "grant more budget",
        zh: "追加预算",
    }
    to_resume() {
        en: "resume paused work",
        zh: "恢复暂停的工作",
    }
    to_waive_dependency() {
        en: "let a ticket go on without one that it comes after",
        zh: "让工单跳过它的前置工单",
    }
    to_recheck_base() {
        en: "have a red base tried again",
        zh: "让未通过的基准重新接受检查",
    }
    to_review_again() {
        en: "have work reviewed again",
        zh: "让工作重新接受审查",
    }
    to_restart_again() {
        en: "start this work a fourth time",
        zh: "第四次开始这项工作",
    }
    to_change_schedule(action) {
        en: "{action} a schedule",
        zh: "对定时任务执行 {action}",
    }
    to_answer() {
        en: "answer a worker's question",
        zh: "回答 worker 的问题",
    }
    to_decide_on_review() {
        en: "decide about work that a review holds back",
        zh: "决定如何处理审查未通过的工作",
    }
    to_decide_on_ci_change() {
        en: "decide about a change to CI definitions",
        zh: "决定如何处理对 CI 配置的改动",
    }
    to_decide_on_red_base() {
        en: "decide about work that waits for its base",
        zh: "决定如何处理等待基准的工作",
    }
    grant_too_low(permission) {
        en: "every worker has {permission} already, and a grant cannot go below that",
        zh: "每个 worker 都已有 {permission}，授权不能低于它",
    }
    too_many_attachments(limit) {
        en: "a ticket takes at most {limit} attached files; attach fewer, or an archive of them",
        zh: "一个工单最多附加 {limit} 个文件；请少附加一些，或把它们打包",
    }
    ticket_closed(ticket, status) {
        en: "ticket {ticket} is {status}; to build on its files, file a request with continues: \"{ticket}\"",
        zh: "工单 {ticket} {status}；要在它的文件上继续，请提交带有 continues: \"{ticket}\" 的请求",
    }
    event_not_allowed(ticket, status, stage, event) {
        en: "ticket {ticket} ({status}, {stage}) cannot take the event {event}",
        zh: "工单 {ticket}（{status}，{stage}）不能处理事件 {event}",
    }
    not_a_time(written) {
        en: "\"{written}\" is not a time. Write it as 2027-01-31T22:00+08:00, as a local 2027-01-31 22:00 or 22:00, \
             or as a delay such as 2h",
        zh: "“{written}”不是时间。请写成 2027-01-31T22:00+08:00，或本地时间 2027-01-31 22:00、22:00，或 2h 这样的延迟",
    }
    time_has_passed(time) {
        en: "{time} has passed",
        zh: "{time} 已经过去",
    }
    time_too_far(time, days) {
        en: "{time} is more than {days} day{days:#} ahead",
        zh: "{time} 在 {days} 天之后",
    }
    not_before_invalid(problem, now) {
        en: "not_before: {problem}. It is now {now}",
        zh: "not_before：{problem}。现在是 {now}",
    }
    base_invalid(name) {
        en: "base must be a branch, tag or commit, not {name}",
        zh: "base 必须是分支、标签或提交，而不是 {name}",
    }
    base_needs_project() {
        en: "base needs a project",
        zh: "base 需要一个项目",
    }
    no_projects() {
        en: "there is none yet. Add one with `concierge project add`",
        zh: "目前还没有项目。请用 `concierge project add` 添加",
    }
    project_choices(projects) {
        en: "use one of {projects}",
        zh: "请使用以下之一：{projects}",
    }
    no_such_project(name, choices) {
        en: "no project \"{name}\"; {choices}",
        zh: "没有项目“{name}”；{choices}",
    }
    no_commit_waits(ticket) {
        en: "no commit of ticket {ticket} waits for a change to CI definitions",
        zh: "工单 {ticket} 没有因改动 CI 配置而等待的提交",
    }
    name_waiting_commit(reason, ticket, commit) {
        en: "name the commit that waits. {reason} Once you have read them: `concierge ticket accept {ticket} \
             {commit:.12}`",
        zh: "请指明正在等待的提交。{reason}阅读之后运行：`concierge ticket accept {ticket} {commit:.12}`",
    }
    not_held_by_review(ticket) {
        en: "only work that a review holds back can be accepted, and ticket {ticket} is not",
        zh: "只有因审查未通过而等待的工作才能接受，而工单 {ticket} 不是",
    }
    on_no_project() {
        en: "it is on no project",
        zh: "它不属于任何项目",
    }
    on_foreign_pull_request() {
        en: "it worked on somebody else's pull request",
        zh: "它处理的是别人的拉取请求",
    }
    changed_nothing() {
        en: "it changed nothing",
        zh: "它没有任何改动",
    }
    no_checked_commit(status) {
        en: "it is {status}, with no checked commit",
        zh: "它{status}，没有经过检查的提交",
    }
    no_result_to_land(ticket, cause) {
        en: "ticket {ticket} has no result to land or discard: {cause}",
        zh: "工单 {ticket} 没有可合入或弃用的成果：{cause}",
    }
    already_landed(ticket, base) {
        en: "ticket {ticket} has landed on {base}; to undo that, file a request to revert it",
        zh: "工单 {ticket} 已合入 {base}；要撤销，请提交一个还原它的请求",
    }
    being_landed(base, ticket) {
        en: "{base} is being moved to the result of ticket {ticket} at this moment; look again shortly",
        zh: "{base} 此刻正在更新为工单 {ticket} 的成果；请稍后再看",
    }
    free_slot() {
        en: "a free slot",
        zh: "空闲的槽位",
    }
    its_holds(holds) {
        en: "its holds: {holds}",
        zh: "解除挂起：{holds}",
    }
    no_running_worker(ticket, awaited) {
        en: "ticket {ticket} has no running worker; it waits for {awaited}",
        zh: "工单 {ticket} 没有正在运行的 worker；它在等待{awaited}",
    }
    worker_in_review(ticket) {
        en: "the worker of ticket {ticket} has finished, and its work is being reviewed",
        zh: "工单 {ticket} 的 worker 已完成，它的工作正在接受审查",
    }
    ask_status_first() {
        en: "first call superagent_status. To stop the worker instead, cancel the ticket and then reopen it",
        zh: "请先调用 superagent_status。如果想停止这个 worker，请先取消工单再重开",
    }
    send_message_first() {
        en: "one watchdog period after superagent_status, call superagent_send",
        zh: "请在 superagent_status 之后等一个看门狗周期，再调用 superagent_send",
    }
    wait_for_worker() {
        en: "the worker has not had its chance to answer. A notice will tell you when",
        zh: "worker 还没来得及回答。到时会有通知",
    }
    join_or_open() {
        en: "ticket_id joins an open ticket, while new, continues and after open another; give only one",
        zh: "ticket_id 会加入一个未结束的工单，而 new、continues 和 after 会新建工单；只能给出其中一种",
    }
    too_many_dependencies(limit) {
        en: "after may name at most {limit} tickets",
        zh: "after 最多指定 {limit} 个工单",
    }
    base_cannot_change(ticket) {
        en: "the base of {ticket} cannot change; give ticket_id or base",
        zh: "{ticket} 的基准不能更改；ticket_id 和 base 只能给出一个",
    }
    continues_open_ticket(ticket, status) {
        en: "continues needs a closed ticket, and {ticket} is {status}; send it a follow-up instead",
        zh: "continues 需要一个已结束的工单，而 {ticket} {status}；请改为给它发送后续消息",
    }
    ticket_id_required(action) {
        en: "ticket_id is required to {action}",
        zh: "执行 {action} 必须有 ticket_id",
    }
    tickets_and_more(tickets) {
        en: "{tickets} and more",
        zh: "{tickets} 等",
    }
    ambiguous_id(start, tickets) {
        en: "several Tickets start with {start}: {tickets}",
        zh: "有多个工单以 {start} 开头：{tickets}",
    }
    too_many_leads(limit) {
        en: "leads may hold at most {limit} items",
        zh: "leads 最多 {limit} 项",
    }
    lead_name() {
        en: "a lead",
        zh: "一条线索",
    }
    not_a_failure(ticket, status) {
        en: "only a failure can be dismissed, and ticket {ticket} is {status}",
        zh: "只有失败可以忽略，而工单 {ticket} {status}",
    }
    already_done(ticket) {
        en: "ticket {ticket} is done; to build on it, file a request with continues: \"{ticket}\"",
        zh: "工单 {ticket} 已完成；要在它的基础上继续，请提交带有 continues: \"{ticket}\" 的请求",
    }
    no_such_ticket(id) {
        en: "no ticket \"{id}\"",
        zh: "没有工单“{id}”",
    }
}
