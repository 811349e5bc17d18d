//! What holds a pull request on its way to the base: the branch's rules, a stack, a merge queue or a permission.

catalogue! {
    github_rules_forbid(cause) {
        en: "GitHub's rules forbid merging its pull request. {cause}",
        zh: "GitHub 的规则不允许合并它的拉取请求。{cause}",
    }
    rule_restricts_updates() {
        en: "Only those who may bypass the rules can update its base.",
        zh: "只有可以绕过规则的人才能更新它的基准。",
    }
    rule_needs_signatures(commit) {
        en: "Every commit needs a verified signature, and {commit} has none.",
        zh: "每个提交都需要经过验证的签名，而 {commit} 没有。",
    }
    rule_needs_checks(names) {
        en: "These required checks have not passed: {names}.",
        zh: "这些必需的检查尚未通过：{names}。",
    }
    rule_needs_approvals(given, needed) {
        en: "It has {given} of the {needed} approvals that it needs.",
        zh: "它需要 {needed} 个批准，目前有 {given} 个。",
    }
    rule_changes_requested(login) {
        en: "{login} has requested changes.",
        zh: "{login} 要求修改。",
    }
    rule_needs_resolved_threads() {
        en: "Every review thread has to be resolved.",
        zh: "每个评审讨论都必须标为已解决。",
    }
    rule_needs_code_owner() {
        en: "A code owner has to approve it.",
        zh: "它必须得到代码所有者的批准。",
    }
    rule_needs_last_push_approved() {
        en: "Somebody else has to approve its last push.",
        zh: "它的最后一次推送必须由其他人批准。",
    }
    rule_named(name) {
        en: "The rule `{name}` applies.",
        zh: "规则 `{name}` 适用于它。",
    }
    rules_in_doubt(rules) {
        en: "GitHub does not say which of these holds it. {rules}",
        zh: "GitHub 没有说明是以下哪一条拦住了它。{rules}",
    }
    rules_unreadable() {
        en: "No ruleset explains it, and only an admin can read the branch's protection. It may lack a review, a \
             check, a signature or a resolved thread, or the account may not update its base.",
        zh: "没有规则集能解释这一点，而分支保护只有管理员才能读取。它可能缺少评审、检查或签名，可能有未解决的讨论，\
             也可能是该账号无权更新它的基准。",
    }
    github_stacked_on(numbers) {
        en: "Its pull request is in a stack, and merging it would also merge {numbers}. It waits until those are merged.",
        zh: "它的拉取请求在一个堆叠中，合并它会连带合并 {numbers}。它会等到这些拉取请求合并之后。",
    }
    github_stack_unknown() {
        en: "Its pull request is in a stack, and GitHub does not say what is below it.",
        zh: "它的拉取请求在一个堆叠中，而 GitHub 没有说明它下面有什么。",
    }
    github_cannot_merge_later() {
        en: "this GitHub has no asynchronous merge API, which a merge queue or a stack needs. Merge it on GitHub",
        zh: "这个 GitHub 没有合并队列或堆叠所需的异步合并 API。请在 GitHub 上合并它",
    }
    merge_needs_workflow_permission(words) {
        en: "{words}. It changes `.github/workflows`, for which the Source's token needs the scope `workflow`, or the \
             permission Workflows (write)",
        zh: "{words}。它改动了 `.github/workflows`，为此来源的令牌需要 `workflow` 范围或 Workflows（写）权限",
    }
    push_needs_workflow_permission(words) {
        en: "to change `.github/workflows`, the token with which your git pushes needs the scope `workflow`, or the \
             permission Workflows (write): {words}",
        zh: "要改动 `.github/workflows`，你的 git 用来推送的令牌需要 `workflow` 范围或 Workflows（写）权限：{words}",
    }
    pull_request_being_merged() {
        en: "GitHub is merging its pull request, or has it in its own merge queue.",
        zh: "GitHub 正在合并它的拉取请求，或已把它放入 GitHub 自己的合并队列。",
    }
    pull_request_dequeued() {
        en: "Its pull request was taken out of GitHub's merge queue. The pull request's page says why.",
        zh: "它的拉取请求已被移出 GitHub 的合并队列。原因见该拉取请求的页面。",
    }
    thread_landed_on(base) {
        en: "This has been merged into `{base}`. That is not the default branch, so the merge does not close this issue.",
        zh: "已合并到 `{base}`。它不是默认分支，因此这次合并不会关闭本议题。",
    }
    dequeue_first(ticket) {
        en: "GitHub has the pull request of {ticket} in its own merge queue, and would merge it all the same. Take it \
             out of that queue on GitHub first.",
        zh: "{ticket} 的拉取请求在 GitHub 自己的合并队列中，GitHub 仍会合并它。请先在 GitHub 上把它移出该队列。",
    }
}
