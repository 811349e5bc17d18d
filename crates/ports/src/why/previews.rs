//! Previews and worktrees of results.

catalogue! {
    to_preview() {
        en: "start a preview",
        zh: "启动预览",
    }
    preview_not_configured(project) {
        en: "The project {project} has no `preview` command. Add one that serves it on $PORT.",
        zh: "项目 {project} 没有 `preview` 命令。请添加一条在 $PORT 上提供服务的命令。",
    }
    nothing_to_preview(ticket) {
        en: "{ticket} has no checked commit that waits for a decision, so there is nothing to preview.",
        zh: "{ticket} 没有等待决定的已检查提交，因此没有可预览的内容。",
    }
    preview_command(outcome) {
        en: "The preview {outcome}",
        zh: "预览{outcome}",
    }
    preview_idle(minutes) {
        en: "Nobody had opened it for {minutes} minute{minutes:#}.",
        zh: "已有 {minutes} 分钟没有人打开它。",
    }
    preview_decided() {
        en: "The result that it showed no longer waits for a decision.",
        zh: "它所展示的成果已不再等待决定。",
    }
    preview_gone() {
        en: "It ended with a restart, or made room for a later preview.",
        zh: "它因重启而结束，或为之后的预览让出了位置。",
    }
    preview_stopped() {
        en: "The operator has stopped it.",
        zh: "管理员已将其停止。",
    }
    nothing_to_check_out(ticket) {
        en: "{ticket} has no commit in its project's repository yet.",
        zh: "{ticket} 在项目仓库中还没有提交。",
    }
}
