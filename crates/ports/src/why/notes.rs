//! Notes, suggested follow-ups, and handing a Ticket to a stronger model.

catalogue! {
    to_change_notes() {
        en: "change the notes",
        zh: "修改备忘",
    }
    to_file_follow_up() {
        en: "file a suggested follow-up",
        zh: "提交建议的后续工作",
    }
    no_such_note(number) {
        en: "There is no note or suggestion with the number {number}. List the notes to see their numbers.",
        zh: "没有编号为 {number} 的备忘或建议。请列出备忘以查看编号。",
    }
    notes_are_full(room, used) {
        en: "The notes for one Ticket may have {room} characters together, and with this one they would have {used}. \
             Nothing was changed. Remove or shorten a note first.",
        zh: "一个工单的备忘总共最多 {room} 个字符，加上这一条将达到 {used} 个。未做任何改动。请先删除或缩短一条备忘。",
    }
    suggestions_are_full(most, text) {
        en: "It was not kept, since {most} suggestions are waiting already: {text}",
        zh: "已有 {most} 条建议在等待，因此没有保留这一条：{text}",
    }
    too_many_follow_ups(most) {
        en: "A report may suggest at most {most} follow-ups.",
        zh: "一次汇报最多可以建议 {most} 项后续工作。",
    }
    no_such_follow_up(ticket, count) {
        en: "The worker of {ticket} has suggested {count} follow-ups. Name one by its number, from 1.",
        zh: "{ticket} 的 worker 建议了 {count} 项后续工作。请用从 1 开始的编号指明其中一项。",
    }
    brief_notes() {
        en: "The operator's standing notes. Follow them unless the task says otherwise.",
        zh: "管理员的长期备忘。除非任务另有要求，否则请遵守。",
    }
    section_notes() {
        en: "The operator's notes",
        zh: "管理员的备忘",
    }
    reviewer_notes() {
        en: "These are the operator's own standing instructions, which the worker was given too. Work that breaks one \
             needs changes, unless the request says otherwise.",
        zh: "这些是管理员本人的长期指示，worker 也收到了它们。违反其中任何一条的工作都需要修改，除非请求另有要求。",
    }
    section_agents_file() {
        en: "The project's AGENTS.md",
        zh: "项目的 AGENTS.md",
    }
    reviewer_agents_file() {
        en: "This is the base's copy, which the worker cannot have changed. Judge the work by its conventions.",
        zh: "这是基准中的版本，worker 不可能改动过它。请按其中的约定评判工作。",
    }
    model_gave_way(model, next, reason) {
        en: "{model} could not finish, so {next} takes over: {reason}",
        zh: "{model} 未能完成，因此由 {next} 接手：{reason}",
    }
    escalation_advice(reason) {
        en: "You take this Ticket over from another worker, who could not finish it. Its commits and files are in \
             your directory, and may be wrong. This is why it stopped:\n{reason}",
        zh: "你从另一个未能完成任务的 worker 手中接手这个工单。它的提交和文件都在你的目录里，其中可能有错。它停下的原因如下：\n{reason}",
    }
    model_list_too_long(most) {
        en: "A list may have at most {most} models.",
        zh: "列表中最多只能有 {most} 个模型。",
    }
    follow_ups_are_full() {
        en: "This Ticket has suggested as many follow-ups as it may. Report again without them, and name any others \
             in your summary.",
        zh: "这个工单建议的后续工作已达上限。请去掉它们后重新汇报，其余的可以写在 summary 里。",
    }
}
