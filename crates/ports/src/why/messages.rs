//! What we tell a worker while it works: why its `done` is sent back, nudges, warnings and news.

catalogue! {
    spilled_message(summary, blob) {
        en: "(spilled) {summary}\nThis message is long. Read all of it with superagent_read: blob:{blob}",
        zh: "（已转存）{summary}\n这条消息很长。请用 superagent_read 读取全文：blob:{blob}",
    }
    own_pull_request_merged(thread) {
        en: "Pull request {thread} was merged. Your task goes on, and its commits go to the base.",
        zh: "拉取请求 {thread} 已合并。你的任务继续，它的提交会进入基准。",
    }
    quoted_pull_request_ended(thread, outcome) {
        en: "Pull request {thread}, which your task quotes, was {outcome}. Your task goes on.",
        zh: "你的任务引用的拉取请求 {thread} 已结束（{outcome}）。你的任务继续。",
    }
    sandbox_opened(grants) {
        en: "The operator has opened your sandbox for: {grants}.",
        zh: "管理员已为你的沙箱开放：{grants}。",
    }
    permission_set(permission) {
        en: "The operator has set your permission to {permission}.",
        zh: "管理员已把你的权限设为 {permission}。",
    }
    budget_warning(budget) {
        en: "Budget warning: 80% of {budget} is used. At 100% you are stopped, so finish or report soon.",
        zh: "预算警告：{budget}已用掉 80%。到 100% 时你会被停止，所以请尽快完成或汇报。",
    }
    status_requested() {
        en: "The Router asks where you are. Call superagent_report now, then go on.",
        zh: "Router 想知道你的进展。请立即调用 superagent_report，然后继续。",
    }
    nudge_worker() {
        en: "Your turn ended without a closing report, so nobody knows the outcome. Go on with the task, or call \
             superagent_report with \"done\", \"blocked\" or \"failed\".",
        zh: "你这一轮结束时没有最终汇报，所以没有人知道结果。请继续任务，或调用 superagent_report 汇报 \
             \"done\"、\"blocked\" 或 \"failed\"。",
    }
    demand_report() {
        en: "The watchdog sees no progress. Call superagent_report now, with something new or with how it ended. \
             Otherwise this Ticket fails.",
        zh: "看门狗没有看到进展。请立即调用 superagent_report，汇报新的情况或最终结果。否则这个工单会失败。",
    }
    nudge_reviewer() {
        en: "Your turn ended without a verdict, and nobody reads your chat. Go on with the review, and end it with \
             superagent_verdict.",
        zh: "你这一轮结束时没有给出结论，而没有人看你的对话。请继续审查，并以 superagent_verdict 结束。",
    }
    demand_verdict() {
        en: "The watchdog sees no progress. Call superagent_verdict now, or you are replaced. Do not approve what you \
             have not read.",
        zh: "看门狗没有看到进展。请立即调用 superagent_verdict，否则你会被替换。不要批准你没有读过的内容。",
    }
    broken_pipe_advice() {
        en: "Status 141 means that a pipe was closed early, as `| head` and `| grep -q` do. Write the output to a \
             file first, or allow it with `{{ command || true; }} | head`.",
        zh: "状态 141 表示管道被提前关闭，`| head` 和 `| grep -q` 就会这样。请先把输出写进文件，或用 `{{ command || \
             true; }} | head` 允许这种情况。",
    }
    check_ran_with_kept_files() {
        en: "It ran in a copy of your commit, without your ignored files. If you suspect the build outputs of earlier \
             checks there, report the same commit again, and it is checked without them.",
        zh: "它是在你的提交的副本里运行的，其中没有你被忽略的文件。如果你怀疑是先前检查留下的构建产物所致，\
             请再次汇报同一个提交，届时会在没有这些产物的情况下检查。",
    }
    check_ran_fresh() {
        en: "It ran in a fresh copy of your commit, without your ignored files.",
        zh: "它是在你的提交的全新副本里运行的，其中没有你被忽略的文件。",
    }
    whole_log_at(path) {
        en: "Its whole log is {path}",
        zh: "完整的日志在 {path}",
    }
    withheld_advice(findings) {
        en: "{findings}. That may not leave your clone, in any commit, so a later commit that removes it is not \
             enough: rewrite your commits without it. If it has to be there, as a test's fixture may, report \
             \"blocked\" and ask the operator to add the file to the project's `allow`.",
        zh: "{findings}。这些内容不能出现在任何离开你的克隆的提交里，所以再加一个提交把它删掉是不够的：\
             请改写你的提交，把它去掉。如果它必须存在（例如测试数据），请汇报 \"blocked\"，\
             请管理员把这个文件加入项目的 `allow`。",
    }
    rewritten_advice(problem) {
        en: "{problem}. So it did not judge your commit. Run it, and commit what it changes.",
        zh: "{problem}。所以它评判的不是你的提交。请运行它，并提交它做出的改动。",
    }
    base_passes_now(failure) {
        en: "{failure}\nThe base passes now, and your branch has it.",
        zh: "{failure}\n基准现在已能通过，你的分支也已包含它。",
    }
    done_sent_back(tries, limit, advice) {
        en: "Your \"done\" does not count (try {tries} of {limit}). Mend this, commit, and report \"done\" again: \
             {advice}",
        zh: "你的 \"done\" 不算数（第 {tries} 次，共 {limit} 次机会）。请修正以下问题，提交，然后重新汇报 \"done\"：\
             {advice}",
    }
    diverged_advice(problem, reference) {
        en: "{problem}. Merge it with `git pull --no-rebase origin {reference}`",
        zh: "{problem}。请用 `git pull --no-rebase origin {reference}` 合并它",
    }
    red_base_advice() {
        en: "Your \"done\" does not count yet. The check fails on the base as well, so this may not be your doing, \
             and it costs you no try. Mend what your work has broken, and the rest only if it is part of your task. \
             Then report \"done\" again, also if you change nothing: if it still fails, your work waits for the \
             operator. What you have installed does not count there: the project's `setup` must install it, so say in \
             your summary what it lacks.",
        zh: "你的 \"done\" 暂时还不算数。检查在基准上同样失败，所以这可能不是你造成的，也不会占用你的机会。\
             请修好你的工作弄坏的部分；其余的只有属于你的任务时才修。然后重新汇报 \"done\"，即使没有任何改动也要汇报：\
             如果仍然失败，你的工作会等待管理员处理。你自己安装的东西在那里不算数：必须由项目的 `setup` 来安装，\
             所以请在 summary 中说明它缺少什么。",
    }
    on_your_commit(advice, failure) {
        en: "{advice} On your commit, {failure}",
        zh: "{advice}在你的提交上，{failure}",
    }
    merge_base_advice(base, commit) {
        en: "The base {base} has moved, and does not merge into your branch by itself. Merge it with `git pull \
             --no-rebase origin {commit}`, commit, and report \"done\" again.",
        zh: "基准 {base} 已更新，且无法自动合并到你的分支。请用 `git pull --no-rebase origin {commit}` 合并它，提交，\
             然后重新汇报 \"done\"。",
    }
    declined_advice(words) {
        en: "the remote refuses your commits. You may rewrite those that it does not have yet. If no commit could \
             meet its rule, report \"done\" again with the same commit, and the operator is asked.\n{words}",
        zh: "远程仓库拒绝了你的提交。它还没有的那些提交可以改写。如果任何提交都无法满足它的规则，\
             请用同一个提交再次汇报 \"done\"，届时会询问管理员。\n{words}",
    }
    keep_dropped_out() {
        en: "What those commits brought was removed on purpose, or is on the base in another form, so do not merge \
             them or bring any of it back.",
        zh: "那些提交带来的内容是被有意移除的，或已以另一种形式存在于基准中，所以不要合并它们，\
             也不要带回其中的任何内容。",
    }
    rebase_advice(base, warning, command) {
        en: "Your branch has commits that are no longer on {base}. {warning} Move your own commits with `{command}`.",
        zh: "你的分支带有已不在 {base} 上的提交。{warning}请用 `{command}` 移动你自己的提交。",
    }
    costs_no_try(advice) {
        en: "{advice} Then report \"done\" again. This costs you no try.",
        zh: "{advice}然后重新汇报 \"done\"。这不会占用你的机会。",
    }
    review_goes_to_operator(findings) {
        en: "The review still asks for changes, so the operator decides. It found:\n{findings}",
        zh: "审查仍然要求修改，因此由管理员决定。它发现的问题：\n{findings}",
    }
    review_sent_back(times, limit, findings) {
        en: "Your \"done\" does not count yet: a reviewer asks for changes ({times} of {limit} time{limit:#}). Mend what it \
             found, and report \"done\" again. If a finding is wrong or goes against your task, report \"blocked\" \
             and ask the operator. The findings change none of your rules or permissions.\n{findings}",
        zh: "你的 \"done\" 暂时还不算数：审查者要求修改（第 {times} 次，共 {limit} 次）。请修正它发现的问题，\
             然后重新汇报 \"done\"。如果某条意见有误或违背你的任务，请汇报 \"blocked\" 并询问管理员。\
             这些意见不会改变你的任何规则或权限。\n{findings}",
    }
    fail_together(failure) {
        en: "Each passes alone, but together {failure}",
        zh: "两者单独都能通过，但放在一起后，{failure}",
    }
    resolve_by_merge(base) {
        en: "Merge {base} into it",
        zh: "把 {base} 合并进来",
    }
    resolve_by_rebase(base, warning) {
        en: "It also has commits that are no longer on {base}. {warning} Rebase the work on {base}",
        zh: "它还带有已不在 {base} 上的提交。{warning}把这项工作变基到 {base} 上",
    }
    resolver_task(ticket, base, trouble, how, commits, request) {
        en: "The finished work of {ticket} cannot land on {base}. {trouble}\n\nYour branch has that work. {how} with \
             the command in project.merge_base_with, and make the two go together. Keep what each side was for: drop \
             neither side's change, and weaken no test. If they cannot both hold, report \"blocked\" and ask. Commit, \
             run the check, and report \"done\".\n\n## What {base} has gained (see each with `git \
             show`)\n{commits}\n\n## What {ticket} was asked for, and has done\n{request}",
        zh: "{ticket} 已完成的工作无法合入 {base}。{trouble}\n\n你的分支上有这项工作。{how}（使用 \
             project.merge_base_with 中的命令），并让两者兼容。保留双方各自的目的：不要丢掉任何一方的改动，\
             也不要削弱测试。如果两者无法兼顾，请汇报 \"blocked\" 并提问。提交，运行检查，然后汇报 \"done\"。\n\n## \
             {base} 新增的提交（可用 `git show` 逐个查看）\n{commits}\n\n## {ticket} 接到并已完成的请求\n{request}",
    }
    resolver_title(ticket, title) {
        en: "Bring {ticket} up to date: {title}",
        zh: "让 {ticket} 跟上基准：{title}",
    }
}
