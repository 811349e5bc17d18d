//! Why a worker's report or a reviewer's verdict is turned down.

catalogue! {
    on_wrong_branch(branch, own) {
        en: "you are on {branch}, but only {own} counts. Bring your work there",
        zh: "你在 {branch} 上，但只有 {own} 算数。请把你的工作移到那里",
    }
    work_not_committed(files, folder) {
        en: "not committed: {files}. Commit, remove or ignore each, or move it to {folder}/",
        zh: "尚未提交：{files}。请逐个提交、删除或忽略，或把它移到 {folder}/",
    }
    then_report_again(advice) {
        en: "{advice}, then report again",
        zh: "{advice}，然后重新汇报",
    }
    retry_after_out_of_range(least, most) {
        en: "retry_after_s must be between {least} and {most}",
        zh: "retry_after_s 必须在 {least} 到 {most} 之间",
    }
    too_much_evidence(limit) {
        en: "evidence may name at most {limit} files; name their folder instead",
        zh: "evidence 最多列出 {limit} 个文件；请改为写它们所在的文件夹",
    }
    evidence_name() {
        en: "a name in evidence",
        zh: "evidence 中的一个名称",
    }
    takes_no_reports(ticket, status) {
        en: "ticket {ticket} is {status} and takes no more reports; stop here",
        zh: "工单 {ticket} {status}，不再接收汇报；到此为止",
    }
    worker_replaced() {
        en: "another worker has this ticket now; stop here",
        zh: "这个工单现在由另一个 worker 负责；到此为止",
    }
    work_being_checked() {
        en: "your work is being checked; stop here, and you will hear if it fails",
        zh: "你的工作正在接受检查；到此为止，未通过时会通知你",
    }
    question_pending() {
        en: "your question is with the operator already; stop here",
        zh: "你的问题已经交给管理员；到此为止",
    }
    typed_message_unread() {
        en: "the operator has typed a message that you have not seen yet; end your turn so that it reaches you, act \
             on it, then report again",
        zh: "管理员输入了一条你还没看到的消息；请结束这一轮以便收到它，照它处理后重新汇报",
    }
    message_unread() {
        en: "a message for you has arrived that you have not seen yet; read it, act on it, then report again",
        zh: "有一条给你的消息你还没看到；请先阅读并处理，然后重新汇报",
    }
    evidence_missing(files) {
        en: "not in your working directory: {files}. Make them or correct evidence, then report again",
        zh: "你的工作目录里没有：{files}。请生成它们或改正 evidence，然后重新汇报",
    }
    work_undeliverable(problems) {
        en: "{problems} Then report again",
        zh: "{problems}然后重新汇报",
    }
    wrong_ticket(own, other) {
        en: "you are the worker of ticket {own} and cannot report on {other}",
        zh: "你是工单 {own} 的 worker，不能汇报 {other}",
    }
    own_clone_unreadable(error) {
        en: "your clone cannot be read: {error}",
        zh: "无法读取你的克隆：{error}",
    }
    too_many_findings(limit) {
        en: "findings may hold at most {limit} items; keep the gravest",
        zh: "findings 最多 {limit} 项；请保留最严重的",
    }
    findings_required() {
        en: "findings is required to request changes: say what has to be mended",
        zh: "要求修改时必须有 findings：请说明要改什么",
    }
    finding_name() {
        en: "a finding",
        zh: "一条 finding",
    }
    verdict_not_awaited() {
        en: "your verdict is not awaited now; stop here",
        zh: "现在不需要你的结论；到此为止",
    }
    router_only(ticket) {
        en: "you work on ticket {ticket}, and only a Router may use this tool",
        zh: "你在处理工单 {ticket}，而只有 Router 可以使用这个工具",
    }
    helper_may_not_report() {
        en: "a subagent or fork may not report; give your result to the worker that started you",
        zh: "子代理或分叉不能汇报；请把结果交给启动你的 worker",
    }
    worker_only() {
        en: "only the worker of a ticket may report",
        zh: "只有工单的 worker 可以汇报",
    }
    reviewer_only() {
        en: "only the reviewer of a ticket may give a verdict",
        zh: "只有工单的审查者可以给出结论",
    }
}
