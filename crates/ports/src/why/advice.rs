//! What a Router is told when its call cannot have been what the operator meant.

catalogue! {
    how_to_find_ticket(reason) {
        en: "{reason}. Find its id with superagent_list, and never make one up. New work needs no id",
        zh: "{reason}。请用 superagent_list 查找它的 id，不要编造。新的工作不需要 id",
    }
    leave_project_out(reason) {
        en: "{reason}. Unless the operator means one of the configured projects, leave project out",
        zh: "{reason}。除非操作者指的是某个已配置的项目，否则不要填写 project",
    }
    budget_below_one_call(tokens, least) {
        en: "budget_tokens is {tokens}, which is too small for one model call. Give at least {least}, or leave it out \
            if the operator named no budget",
        zh: "budget_tokens 是 {tokens}，不够调用一次模型。请至少给 {least}；如果操作者没有指定预算，就不要填写",
    }
    nothing_matches_filters(filters) {
        en: "No Ticket matches these filters: {filters}. There may be others, so list again without filters before \
            you say that there are none.",
        zh: "没有工单符合这些筛选条件：{filters}。可能还有别的工单，请先去掉筛选条件再查一次，然后再说没有。",
    }
}
