//! Taking a landed result back.

catalogue! {
    to_revert() {
        en: "revert a result",
        zh: "撤销成果",
    }
    not_landed(ticket) {
        en: "{ticket} has not landed, so there is nothing to revert. Discard its result to keep it from landing.",
        zh: "{ticket} 尚未合入，因此没有可撤销的内容。若要阻止它合入，请放弃它的成果。",
    }
    result_was_reverted(ticket) {
        en: "{ticket} has landed and was reverted. Reopen it to have the work done again.",
        zh: "{ticket} 已合入并被撤销。若要重做这项工作，请重新打开它。",
    }
    revert_title(title) {
        en: "Revert: {title}",
        zh: "撤销：{title}",
    }
    revert_task(ticket, base, place) {
        en: "Take the change of {ticket} off {base} again, and keep all that has landed since. Its diff is at \
             diff:{ticket}. {place}",
        zh: "把 {ticket} 的改动从 {base} 上撤下，并保留此后合入的所有内容。它的差异在 diff:{ticket}。{place}",
    }
    revert_range(from, to) {
        en: "It is the commits {from}..{to}.",
        zh: "它对应提交 {from}..{to}。",
    }
    revert_reason(reason) {
        en: "The operator's reason: {reason}",
        zh: "管理员给出的理由：{reason}",
    }
    revert_conflicts() {
        en: "The change cannot be reverted without a worker: later changes to the same lines are in the way.",
        zh: "无法在没有 worker 的情况下撤销这项改动：之后对相同行的修改与它冲突。",
    }
    revert_needs_worker(cause) {
        en: "The change cannot be reverted without a worker: {cause}",
        zh: "无法在没有 worker 的情况下撤销这项改动：{cause}",
    }
    revert_failed(cause) {
        en: "The reverting commit could not be made: {cause}",
        zh: "无法生成撤销提交：{cause}",
    }
    revert_summary(ticket) {
        en: "This reverts the change of {ticket}.",
        zh: "这撤销了 {ticket} 的改动。",
    }
    revert_has_nothing_left(ticket) {
        en: "The base no longer has the change of {ticket}, so nothing was left to revert.",
        zh: "基准中已没有 {ticket} 的改动，因此没有需要撤销的内容。",
    }
    reverted_by(ticket) {
        en: "It was reverted by {ticket}.",
        zh: "它已被 {ticket} 撤销。",
    }
    reverted_by_hand(commit, subject) {
        en: "It was reverted by the commit {commit}: {subject}",
        zh: "它已被提交 {commit} 撤销：{subject}",
    }
    dropped_from_base(base) {
        en: "It was taken off {base} when that was rewritten.",
        zh: "{base} 被改写时去掉了它。",
    }
    revert_was_reverted(ticket) {
        en: "It is back on the base, since its revert {ticket} was reverted.",
        zh: "它的撤销 {ticket} 已被撤销，因此它回到了基准上。",
    }
    builds_on_reverted(ticket) {
        en: "It builds on {ticket}, which was reverted.",
        zh: "它建立在 {ticket} 之上，而后者已被撤销。",
    }
    to_redo_reverted() {
        en: "have reverted work done again",
        zh: "重做已被撤销的工作",
    }
}
