//! Adding, changing and removing a project without the config.

catalogue! {
    to_change_projects() {
        en: "add, change or remove a project",
        zh: "添加、修改或移除项目",
    }
    project_key_malformed() {
        en: "Write each key as key=value, such as land=auto.",
        zh: "每个键都要写成 key=value 的形式，例如 land=auto。",
    }
    project_grant_refused() {
        en: "A project's grants are only in the config. For one Ticket, use `concierge ticket grant`.",
        zh: "项目的授权只能写在配置中。如果只针对一个工单，请使用 `concierge ticket grant`。",
    }
    project_key_needs_cli(key) {
        en: "`{key}` decides where secret files may go, so only `concierge project set` or the config can set it.",
        zh: "`{key}` 决定机密文件可以去往何处，因此只能通过 `concierge project set` 或配置来设置。",
    }
    project_folder_missing(path) {
        en: "There is no folder {path}. Give an absolute path, or one that starts with ~/.",
        zh: "没有文件夹 {path}。请提供绝对路径，或以 ~/ 开头的路径。",
    }
    project_in_own_place(path, place) {
        en: "{path} cannot be a project, since it overlaps {place}, which no worker may read.",
        zh: "{path} 不能作为项目，因为它与 {place} 重叠，而任何 worker 都不得读取该位置。",
    }
    project_in_hidden_place(path) {
        en: "{path} is hidden from workers, since such places hold logins and settings. If you mean it, add it with \
             `concierge project add`.",
        zh: "{path} 对 worker 是隐藏的，因为这类位置存放着登录信息和设置。如果确实需要，请用 `concierge project add` 添加。",
    }
    project_holds_secret(key) {
        en: "`{key}` holds a secret, and secrets are never stored. Have the command read it from a variable or a \
             file, or put the project into the config.",
        zh: "`{key}` 中含有机密，而机密绝不会被存储。请让命令从变量或文件中读取它，或者把项目写进配置。",
    }
    project_exists(name, path) {
        en: "There is a project {name} already, in {path}. Change that one, or choose another name.",
        zh: "已经有一个位于 {path} 的项目 {name}。请修改该项目，或另选一个名称。",
    }
    project_is_configured(name) {
        en: "The project {name} is in the config, so change it there.",
        zh: "项目 {name} 写在配置中，请在那里修改。",
    }
    project_gets_work(name, names) {
        en: "These schedules and Sources still file work on the project {name}: {names}. Disable or remove them first.",
        zh: "以下定时任务和来源仍会向项目 {name} 提交工作：{names}。请先停用或删除它们。",
    }
    project_is_needed(name, tickets) {
        en: "The project {name} is still needed by {tickets}. Cancel those that are open, and land or discard the \
             results.",
        zh: "{tickets} 仍然需要项目 {name}。请取消未结束的工单，并合入或丢弃其结果。",
    }
    project_added(name, base) {
        en: "Added the project {name}. Work starts from {base}.",
        zh: "已添加项目 {name}。工作从 {base} 开始。",
    }
    project_changed(name, base) {
        en: "Changed the project {name}. Work starts from {base}.",
        zh: "已修改项目 {name}。工作从 {base} 开始。",
    }
    project_removed(name) {
        en: "Removed the project {name}. Its repository is untouched.",
        zh: "已移除项目 {name}。它的仓库没有任何改动。",
    }
    project_left_alone() {
        en: "This was a dry run, so nothing was changed.",
        zh: "这只是一次演练，没有做任何改动。",
    }
    project_lacks_tools(tools) {
        en: "Its files call for {tools}. That is not installed, so no proposed command uses it.",
        zh: "它的文件需要 {tools}，但尚未安装，因此建议的命令都没有使用。",
    }
    project_lacks_check() {
        en: "It has no `check`, so its results will not be checked.",
        zh: "它没有 `check`，因此其结果不会被检查。",
    }
}
