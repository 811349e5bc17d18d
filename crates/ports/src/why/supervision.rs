//! Why the watchdog or a budget has stopped a worker.

catalogue! {
    token_budget(limit) {
        en: "this Ticket's budget of {limit} token{limit:#}",
        zh: "本工单 {limit} token 的预算",
    }
    time_budget(minutes) {
        en: "this Ticket's limit of {minutes} minute{minutes:#} of running",
        zh: "本工单 {minutes} 分钟的运行时限",
    }
    cost_budget(amount) {
        en: "this Ticket's cost budget of {amount}",
        zh: "本工单 {amount} 的费用预算",
    }
    daily_token_budget(limit) {
        en: "today's budget of {limit} token{limit:#} for all work",
        zh: "今日全部工作 {limit} token 的预算",
    }
    daily_cost_budget(amount) {
        en: "today's cost budget of {amount} for all work",
        zh: "今日全部工作 {amount} 的费用预算",
    }
    turn_ended_unreported() {
        en: "its turn ended without a closing report",
        zh: "这一轮结束时没有最终汇报",
    }
    turn_interrupted() {
        en: "the worker's turn was interrupted",
        zh: "worker 的这一轮被打断",
    }
    worker_session_gone() {
        en: "the worker's Session was archived or deleted",
        zh: "worker 的会话已被归档或删除",
    }
    reviewer_session_gone() {
        en: "the reviewer's Session was archived or deleted",
        zh: "审查者的会话已被归档或删除",
    }
    watchdog_failed(cause, tool, seconds) {
        en: "watchdog: {cause}; {tool} was requested {seconds}s ago and no report arrived",
        zh: "看门狗：{cause}；{seconds} 秒前已要求调用 {tool}，但没有收到汇报",
    }
    call_repeats(times) {
        en: "one call had the same result {times} time{times:#} running",
        zh: "同一个调用连续 {times} 次得到相同结果",
    }
    call_too_long(seconds) {
        en: "a tool call has been running for {seconds}s",
        zh: "一次工具调用已运行 {seconds} 秒",
    }
    worker_idle(seconds) {
        en: "idle worker with no new output for {seconds}s",
        zh: "worker 空闲，{seconds} 秒没有新的输出",
    }
    no_state_change(probes) {
        en: "no state change across {probes} idle probes",
        zh: "连续 {probes} 次探测都没有变化",
    }
    session_closed(ticket, status) {
        en: "Ticket {ticket} is {status}, so this Session takes no more messages. To go on from its work, tell a \
             Router, follow it up in the panel, or run `concierge ticket add --continues {ticket} TEXT`.",
        zh: "工单 {ticket} {status}，这个会话不再接收消息。如需在其成果上继续，请告诉 Router、在面板中跟进，或运行 \
             `concierge ticket add --continues {ticket} TEXT`。",
    }
    no_spare_call(calls) {
        en: "A budget is used up, so each message gets at most {calls} model calls. Write again to go on. Resuming a \
             held Ticket grants its budget again.",
        zh: "预算已用完，每条消息最多调用模型 {calls} 次。再发一条消息即可继续。恢复被挂起的工单会重新授予预算。",
    }
}
