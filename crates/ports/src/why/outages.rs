//! Why a model's provider, a remote or the Harness takes no calls, and what the operator is told of that.

catalogue! {
    session_gone(cause) {
        en: "the Session is gone: {cause}",
        zh: "会话已不存在：{cause}",
    }
    not_yet(cause) {
        en: "not yet: {cause}",
        zh: "暂时不行：{cause}",
    }
    model_timed_out() {
        en: "the model did not answer in time",
        zh: "模型未及时响应",
    }
    harness_timed_out() {
        en: "the Harness did not answer in time",
        zh: "Harness 未及时响应",
    }
    harness_out_of_reach() {
        en: "only the engine reaches the Harness",
        zh: "只有引擎能访问 Harness",
    }
    effect_stuck(lane, error) {
        en: "{lane} cannot be reached, and is being tried again: {error}",
        zh: "无法连接 {lane}，正在重试：{error}",
    }
    worker_not_started(error) {
        en: "the worker could not be started: {error}",
        zh: "无法启动 worker：{error}",
    }
    router_silent(session) {
        en: "The turns of Router Session {session} keep failing. Open it to see why.",
        zh: "Router 会话 {session} 反复出错。请打开它查看原因。",
    }
    database_unhealthy(problem) {
        en: "The database check failed: {problem}. Run `concierge doctor`.",
        zh: "数据库自检失败：{problem}。请运行 `concierge doctor`。",
    }
    model_call_failed(cause) {
        en: "the model call failed: {cause}",
        zh: "模型调用失败：{cause}",
    }
    remote_unreachable(project, cause) {
        en: "a remote of project {project} cannot be reached: {cause}",
        zh: "无法连接项目 {project} 的远程仓库：{cause}",
    }
    project_not_configured(project) {
        en: "project {project} is not in the config",
        zh: "配置中没有项目 {project}",
    }
    provider_down(cause) {
        en: "The model's provider refused a call ({cause}). Work waits, and goes on by itself once it answers.",
        zh: "模型服务拒绝了一次调用（{cause}）。工作会等待，服务恢复后自动继续。",
    }
    origin_down(project, cause) {
        en: "The origin of project {project} cannot be reached ({cause}). Tickets that need it wait, and go on by \
             themselves once it answers.",
        zh: "无法连接项目 {project} 的远程仓库（{cause}）。需要它的工单会等待，恢复后自动继续。",
    }
    project_missing(cause) {
        en: "Tickets wait because {cause}. Put it back, or cancel them.",
        zh: "{cause}，相关工单正在等待。请把它加回去，或取消这些工单。",
    }
    model_not_offered(choices) {
        en: "the Harness does not have it; {choices}",
        zh: "Harness 没有这个模型；{choices}",
    }
}
