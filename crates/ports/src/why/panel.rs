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
        en: "name must be diff, check or file/<path>",
        zh: "name 必须是 diff、check 或 file/<路径>",
    }
}
