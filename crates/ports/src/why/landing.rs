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
        en: "A worker has had it {times} time{times:#}. {trouble}",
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
    undone_by_revision() {
        en: "Its last revision has undone all of it, so there is nothing to land.",
        zh: "它的最新修订撤销了全部改动，因此没有可合入的内容。",
    }
    revision_made_no_commit(ticket) {
        en: "{ticket} was to revise it, and made no commit.",
        zh: "{ticket} 本应修订它，但没有提交任何改动。",
    }
    revision_given_up(ticket) {
        en: "{ticket} was to revise it, and did not finish.",
        zh: "{ticket} 本应修订它，但没有完成。",
    }
    revision_has_failed(result, reviser) {
        en: "the result of {result} was sent back, and {reviser}, which was to revise it, has failed. Reopen that, or \
             dismiss it to land the result as it is",
        zh: "{result} 的成果已被退回，而负责修订的 {reviser} 失败了。请重开它；若要按现状合入，请先忽略这次失败",
    }
    sent_back_for_revision(ticket) {
        en: "The result of {ticket} was sent back for changes.",
        zh: "{ticket} 的成果已被退回修改。",
    }
    revise_queued_result() {
        en: "ask for changes to a result that is in the merge queue",
        zh: "要求修改已在合并队列中的成果",
    }
    revision_after_dependent(later, result) {
        en: "{later} builds on the result of {result}, so a revision of that result cannot come after it",
        zh: "{later} 基于 {result} 的成果，因此该成果的修订不能排在它之后",
    }
    waits_for_result(ticket) {
        en: "It builds on {ticket}, and lands once that has.",
        zh: "它基于 {ticket}，会在后者合入之后合入。",
    }
    waits_for_dependent(ticket) {
        en: "It lands together with {ticket}, which is not done yet.",
        zh: "它会随 {ticket} 一起合入，而后者尚未完成。",
    }
    waits_for_conflict(ticket) {
        en: "It changes the files in which {ticket} has a conflict, and goes on once that is settled.",
        zh: "它改动的文件正是 {ticket} 有冲突的文件，冲突解决后会继续。",
    }
    dependent_left_queue(ticket) {
        en: "It was to land with {ticket}, which has left the merge queue.",
        zh: "它本应随 {ticket} 一起合入，而后者已离开合并队列。",
    }
    resolver_has_failed(worker) {
        en: "{worker} was to bring it up to date, and has failed. Reopen that Ticket, or land the result again.",
        zh: "{worker} 本应让它跟上基准，但失败了。请重开那个工单，或再次合入这个成果。",
    }
    passed_after_failure(failure) {
        en: "The check failed once, and passed when it was run again. The first time, {failure}",
        zh: "检查失败了一次，重新运行后通过。第一次运行时，{failure}",
    }
    flaky_project(project, times, failure) {
        en: "The check of project {project} has failed and then passed on the same files {times} time{times:#} within a day. \
             The last time, {failure}",
        zh: "项目 {project} 的检查在一天内有 {times} 次先失败、后在相同文件上通过。最近一次，{failure}",
    }
    moved_to_base(base, former) {
        en: "It now lands on {base}, in place of {former}.",
        zh: "它现在合入 {base}，而不是 {former}。",
    }
    onto_needs_result() {
        en: "only a finished result with no pull request can be moved to another base",
        zh: "只有已完成且没有拉取请求的成果才能改换基准",
    }
    onto_builds_on(ticket) {
        en: "it builds on the result of {ticket}, which has not landed. Land that first, on the branch that it \
             belongs on",
        zh: "它基于 {ticket} 的成果，而后者尚未合入。请先把后者合入它应在的分支",
    }
    revision_under_way(reviser) {
        en: "{reviser} is revising that result already, so this request would join it, and cannot come after other \
             tickets",
        zh: "{reviser} 已在修订该成果，这个请求会并入它，因此不能再排在其他工单之后",
    }
}
