//! Why a step on a project has failed, or why finished work waits.

catalogue! {
    about_ticket(ticket, reason) {
        en: "{ticket}: {reason}",
        zh: "{ticket}：{reason}",
    }
    command_timed_out() {
        en: "was stopped at its time limit",
        zh: "因超时被停止",
    }
    command_exited(status) {
        en: "exited with {status}",
        zh: "以状态 {status} 退出",
    }
    command_killed() {
        en: "was killed",
        zh: "被终止",
    }
    command_printed_nothing(ending) {
        en: "{ending}, and printed nothing",
        zh: "{ending}，且没有任何输出",
    }
    command_printed(ending, output) {
        en: "{ending}. Its output ends:\n{output}",
        zh: "{ending}。输出的结尾：\n{output}",
    }
    setup_command(outcome) {
        en: "the project's setup {outcome}",
        zh: "项目的准备命令{outcome}",
    }
    check_command(outcome) {
        en: "the project's check {outcome}",
        zh: "项目的检查{outcome}",
    }
    clone_changed() {
        en: "the clone has changed since the report",
        zh: "汇报之后克隆又有改动",
    }
    commits_withheld(cause) {
        en: "its commits stay in its clone: {cause}",
        zh: "提交留在克隆中：{cause}",
    }
    check_rewrites(files) {
        en: "the project's check changes tracked files: {files}",
        zh: "项目的检查改动了受跟踪的文件：{files}",
    }
    done_refused_too_often(times, reason) {
        en: "done was refused {times} time{times:#}; last, {reason}",
        zh: "“完成”被退回 {times} 次；最近一次：{reason}",
    }
    base_fails_too(failure) {
        en: "the base fails too; {failure}",
        zh: "基准同样未通过；{failure}",
    }
    waits_for_red_base(base, failure, project) {
        en: "The check fails on {base} as well. On this Ticket's commit, {failure}\nIf it passes in your own \
             checkout, `setup` must install what it needs: `concierge project try {project}` proposes how.",
        zh: "检查在 {base} 上同样失败。在本工单的提交上，{failure}\n如果检查在你自己的检出中能通过，就需要让 `setup` 安装它所需的内容：`concierge project try {project}` 会给出建议。",
    }
    base_does_not_merge() {
        en: "the base has moved, and does not merge by itself",
        zh: "基准已更新，且无法自动合并",
    }
    has_dropped_commits(base) {
        en: "its branch has commits that are no longer on {base}",
        zh: "它的分支带有已不在 {base} 上的提交",
    }
    push_declined(words) {
        en: "the remote refuses the push: {words}",
        zh: "远程仓库拒绝了推送：{words}",
    }
    finished_work_refused(ticket, words) {
        en: "The finished work of {ticket} is refused: {words}. Mend that and it goes on by itself, or write to its \
             worker.",
        zh: "{ticket} 已完成的工作被拒绝：{words}。排除原因后会自动继续，也可以给它的 worker 留言。",
    }
    waits_for_ci_decision(commit, files) {
        en: "Its commits up to {commit:.12} change CI definitions ({files}), which would run with the repository's \
             secrets. They are pushed once you accept them.",
        zh: "它截至 {commit:.12} 的提交改动了 CI 配置（{files}），这些配置会带着仓库的密钥运行。你接受后才会推送。",
    }
    review_gave_no_verdict(summary) {
        en: "The review gave no verdict: {summary}",
        zh: "审查没有给出结论：{summary}",
    }
    review_asks_for_changes(summary) {
        en: "The review asks for changes: {summary}",
        zh: "审查要求修改：{summary}",
    }
    clone_failed(cause) {
        en: "clone failed: {cause}",
        zh: "克隆失败：{cause}",
    }
    setup_failed(cause) {
        en: "setup failed: {cause}",
        zh: "准备失败：{cause}",
    }
    check_failed(cause) {
        en: "check failed: {cause}",
        zh: "检查失败：{cause}",
    }
    review_failed(cause) {
        en: "review failed: {cause}",
        zh: "审查失败：{cause}",
    }
    push_failed(cause) {
        en: "push failed: {cause}",
        zh: "推送失败：{cause}",
    }
    pull_request_failed(cause) {
        en: "pull_request failed: {cause}",
        zh: "创建拉取请求失败：{cause}",
    }
    has_no_project() {
        en: "it has no project",
        zh: "它没有项目",
    }
    no_forge(repository) {
        en: "pullRequests needs an enabled Source for {repository}; add one with `concierge source add --kind github`",
        zh: "pullRequests 需要一个覆盖 {repository} 的已启用来源；请用 `concierge source add --kind github` 添加",
    }
    source_has_no_pull_requests() {
        en: "this kind of Source has no pull requests",
        zh: "这种来源没有拉取请求",
    }
    review_is_no_step() {
        en: "a review is no step on the repository",
        zh: "审查不是对仓库的操作",
    }
    starts_without_commits(ticket, cause, directory) {
        en: "You start without the commits of {ticket}, because {cause}. Take the rest of its work from {directory}.",
        zh: "你开始时没有 {ticket} 的提交，因为 {cause}。它其余的工作请从 {directory} 取得。",
    }
    diff_unreadable(error) {
        en: "the diff could not be read: {error}",
        zh: "无法读取差异：{error}",
    }
}
