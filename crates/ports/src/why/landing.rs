//! Why a result does not land, or how it has ended.

catalogue! {
    unchecked_result() {
        en: "It is unchecked, as the project has no check and no review, so it does not land by itself.",
        zh: "它未经检查：项目既没有检查也没有审查，因此不会自动合入。",
    }
    unapproved_result() {
        en: "Its review did not approve it, so it does not land by itself.",
        zh: "审查未通过，因此不会自动合入。",
    }
    changes_protected_files(files) {
        en: "It changes protected files ({files}), so it does not land by itself.",
        zh: "它改动了受保护的文件（{files}），因此不会自动合入。",
    }
    brings_ci_definitions(files, commit) {
        en: "It would give the base CI definitions that you have not accepted ({files}). Read them in your \
             repository, in the commit {commit:.12}, before you land it.",
        zh: "它会给基准带来你尚未接受的 CI 配置（{files}）。请先在你的仓库里阅读提交 {commit:.12} 中的这些配置，再合入。",
    }
    typed_after_end() {
        en: "A message was typed in its worker's Session after the work had ended, and no worker has read it.",
        zh: "工作结束后，有人在它的 worker 会话里输入了消息，没有 worker 读过。",
    }
    merged_by_hand() {
        en: "It was merged by hand.",
        zh: "已手动合并。",
    }
    nothing_new() {
        en: "The base had its changes already.",
        zh: "基准里已经有这些改动。",
    }
    pull_request_merged() {
        en: "Its pull request was merged.",
        zh: "它的拉取请求已合并。",
    }
    pull_request_closed() {
        en: "Its pull request was closed.",
        zh: "它的拉取请求已关闭。",
    }
    landed_as_part(ticket) {
        en: "It landed as part of {ticket}.",
        zh: "它已随 {ticket} 一起合入。",
    }
    landed_at(commit, how) {
        en: "{commit} {how}",
        zh: "{commit} {how}",
    }
    conflicts_with(base, files) {
        en: "It conflicts with {base} in {files}.",
        zh: "它与 {base} 在 {files} 中有冲突。",
    }
    fails_on_top_of(base, failure) {
        en: "It passes alone, but on top of {base} {failure}",
        zh: "单独能通过，但放到 {base} 之上后，{failure}",
    }
    rewrites_on_top_of(base, files) {
        en: "On top of {base}, the check changes {files}.",
        zh: "放到 {base} 之上后，检查改动了 {files}。",
    }
    resolver_failed(worker) {
        en: "{worker} was to bring it up to date, and is failed.",
        zh: "{worker} 本应让它跟上基准，但失败了。",
    }
    resolver_cancelled(worker) {
        en: "{worker} was to bring it up to date, and is cancelled.",
        zh: "{worker} 本应让它跟上基准，但已取消。",
    }
    resolved_but(worker, objection) {
        en: "{worker} has brought it up to date. {objection}",
        zh: "{worker} 已让它跟上基准。{objection}",
    }
    resolved_too_often(times, trouble) {
        en: "A worker has had it {times} times. {trouble}",
        zh: "已交给 worker {times} 次。{trouble}",
    }
    result_host_gone(host) {
        en: "Its commits are on host {host}, which is gone.",
        zh: "它的提交在主机 {host} 上，而该主机已不在。",
    }
    builds_on_resolving(ticket, worker) {
        en: "It builds on {ticket}, which {worker} is bringing up to date.",
        zh: "它基于 {ticket}，而 {worker} 正在让后者跟上基准。",
    }
    brings_discarded(ticket) {
        en: "It would bring along {ticket}, which was discarded, so it does not land by itself.",
        zh: "它会带上已弃用的 {ticket}，因此不会自动合入。",
    }
    base_is_red(base) {
        en: "The project's setup or check fails on {base} itself, and still does with this result. Mend {base}.",
        zh: "项目的准备命令或检查在 {base} 上本就失败，加上这个成果后仍然失败。请先修好 {base}。",
    }
    setup_fails_on_base(base, failure) {
        en: "On {base} itself, {failure}",
        zh: "在 {base} 本身上，{failure}",
    }
    pull_request_unmergeable(cause) {
        en: "Its pull request cannot be merged: {cause}",
        zh: "无法合并它的拉取请求：{cause}",
    }
    pull_request_unreachable(cause) {
        en: "Its pull request cannot be reached: {cause}",
        zh: "无法访问它的拉取请求：{cause}",
    }
    pull_request_forbidden(cause) {
        en: "Its pull request may not be merged: {cause}",
        zh: "它的拉取请求不允许合并：{cause}",
    }
    pull_request_retargeted(other, base) {
        en: "Its pull request now goes to {other}, and not to {base}. Merge it there yourself.",
        zh: "它的拉取请求现在指向 {other}，而不是 {base}。请自行合并。",
    }
    pull_request_has_dropped(commit, base) {
        en: "Its pull request would bring back {commit:.12}, which is no longer on {base}. Rebase its branch and \
             merge it there, or close it and ask for the work again.",
        zh: "它的拉取请求会带回已不在 {base} 上的 {commit:.12}。请对它的分支变基后在那里合并，或关闭它并重新提出这项工作。",
    }
    pull_request_not_ready() {
        en: "GitHub is not ready to merge its pull request.",
        zh: "GitHub 尚未准备好合并它的拉取请求。",
    }
    pull_request_in_work(ticket) {
        en: "{ticket} is working on its pull request.",
        zh: "{ticket} 正在处理它的拉取请求。",
    }
    pull_request_extended(ticket) {
        en: "{ticket} has added to its pull request, and it lands when that does.",
        zh: "{ticket} 在它的拉取请求上追加了提交，两者会一起合入。",
    }
    pull_request_at_other_commit(commit) {
        en: "Its pull request is at {commit:.12}, which is not the commit that was checked. Merge it there, or ask \
             for a Ticket that continues this one.",
        zh: "它的拉取请求位于 {commit:.12}，不是经过检查的提交。请在那里合并，或新建一个接续本工单的工单。",
    }
    pull_request_updated() {
        en: "The base was merged into its pull request, whose checks run again.",
        zh: "基准已合并进它的拉取请求，检查正在重新运行。",
    }
    cannot_land(cause) {
        en: "It cannot land: {cause}.",
        zh: "无法合入：{cause}。",
    }
    landing_failed(cause) {
        en: "Landing it failed: {cause}.",
        zh: "合入失败：{cause}。",
    }
    queued_again() {
        en: "The operator has queued the result again.",
        zh: "管理员已把这个成果重新排队。",
    }
    result_discarded(ticket) {
        en: "The result of {ticket} was discarded.",
        zh: "{ticket} 的成果已被弃用。",
    }
    landed_without_worker(ticket) {
        en: "{ticket} has landed without it.",
        zh: "{ticket} 没有用到它就已合入。",
    }
    source_cannot_merge() {
        en: "this kind of Source cannot merge pull requests",
        zh: "这种来源不能合并拉取请求",
    }
    pull_request_source_gone() {
        en: "the Source that opened its pull request is gone",
        zh: "创建它的拉取请求的来源已不存在",
    }
}
