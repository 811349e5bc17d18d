//! Why the panel turns a request down.

catalogue! {
    panel_is_read_only() {
        en: "the panel is read-only. Set panelActions: true in the plugin's config, or use the command line",
        zh: "面板是只读的。请在插件配置中设置 panelActions: true，或使用命令行",
    }
    action_needs_id(action) {
        en: "id is required to {action}",
        zh: "{action} 操作必须有 id",
    }
    search_words() {
        en: "the search",
        zh: "搜索内容",
    }
    part_name_invalid() {
        en: "name must be diff, check, file/<path> or picture/<id>",
        zh: "name 必须是 diff、check、file/<路径> 或 picture/<id>",
    }
    picture_not_kept(object) {
        en: "the picture {object} is neither in the result nor in the project's repository",
        zh: "成果和项目的仓库中都没有图片 {object}",
    }
    schedule_is_a_copy(id) {
        en: "schedule {id} was not added, since another one has the same request and the same times",
        zh: "没有添加定时任务 {id}，因为已有一个请求和时间都相同的定时任务",
    }
}
