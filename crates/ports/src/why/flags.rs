//! The command line's wording of reasons that otherwise name a tool or its parameter, and advice on the config's layout.

catalogue! {
    landing_needs_project() {
        en: "--land needs a project. Run the command in a project's folder, or give --project",
        zh: "--land 需要一个项目。请在项目的文件夹中运行此命令，或给出 --project",
    }
    flag_ticket_closed(ticket, status) {
        en: "ticket {ticket} is {status}; to build on its files, run `concierge ticket add --continues {ticket} TEXT`",
        zh: "工单 {ticket} {status}；要在它的文件上继续，请运行 `concierge ticket add --continues {ticket} TEXT`",
    }
    flag_already_done(ticket) {
        en: "ticket {ticket} is done; to build on it, run `concierge ticket add --continues {ticket} TEXT`",
        zh: "工单 {ticket} 已完成；要在它的基础上继续，请运行 `concierge ticket add --continues {ticket} TEXT`",
    }
    flag_continues_open_ticket(ticket, status) {
        en: "--continues needs a closed ticket, and {ticket} is {status}; run `concierge ticket send {ticket} TEXT` instead",
        zh: "--continues 需要已结束的工单，而 {ticket} {status}；请改为运行 `concierge ticket send {ticket} TEXT`",
    }
    flag_already_landed(ticket, base) {
        en: "ticket {ticket} has landed on {base}; to undo that, run `concierge ticket revert {ticket}`",
        zh: "工单 {ticket} 已合入 {base}；要撤销，请运行 `concierge ticket revert {ticket}`",
    }
    flag_not_before_invalid(problem, now) {
        en: "--not-before: {problem}. It is now {now}",
        zh: "--not-before：{problem}。现在是 {now}",
    }
    flag_base_invalid(name) {
        en: "--base and --onto take the name of a branch, tag or commit, not {name}",
        zh: "--base 和 --onto 需要分支、标签或提交的名称，而不是 {name}",
    }
    flag_how_to_find_ticket(reason) {
        en: "{reason}. Find its id with `concierge ticket list`",
        zh: "{reason}。请用 `concierge ticket list` 查找它的 id",
    }
    flag_base_needs_project() {
        en: "--base needs a project",
        zh: "--base 需要一个项目",
    }
    flag_too_many_dependencies(limit) {
        en: "--after may name at most {limit} tickets",
        zh: "--after 最多可以指定 {limit} 个工单",
    }
    flag_too_many_leads(limit) {
        en: "--lead may be given at most {limit} times",
        zh: "--lead 最多可以给出 {limit} 次",
    }
    flag_zone_has_no_name() {
        en: "this machine's time zone has no name, so give --tz, such as Asia/Shanghai",
        zh: "本机的时区没有名称，请给出 --tz，例如 Asia/Shanghai",
    }
    flag_schedule_id_invalid() {
        en: "--id must be a name of letters, digits, `.`, `_` and `-`",
        zh: "--id 必须是由字母、数字、`.`、`_` 和 `-` 组成的名称",
    }
    flag_cancel_before_reopen() {
        en: "the ticket is still open. Run `concierge ticket cancel` on it, and then reopen it",
        zh: "该工单尚未结束。请先对它运行 `concierge ticket cancel`，然后再重开",
    }
}
