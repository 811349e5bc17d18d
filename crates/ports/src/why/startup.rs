//! Why the engine cannot start or has stopped, and what the Harness would not give it.

catalogue! {
    engine_is_starting() {
        en: "the engine is starting",
        zh: "引擎正在启动",
    }
    engine_cannot_start(reason) {
        en: "the engine cannot start: {reason}",
        zh: "引擎无法启动：{reason}",
    }
    engine_has_stopped(reason) {
        en: "the engine has stopped, and stops its workers: {reason}",
        zh: "引擎已停止，并正在停止它的 worker：{reason}",
    }
    harness_lacks(missing, tested) {
        en: "this Harness lacks {missing}. Upgrade the plugin, or use DeepSeek Harness {tested} with the profile `web`",
        zh: "当前的 Harness 缺少 {missing}。请升级插件，或改用 DeepSeek Harness {tested} 的 `web` profile",
    }
    harness_needs_restart() {
        en: "the plugin was upgraded while the Harness ran, and cannot isolate workers yet. Restart the Harness",
        zh: "插件在 Harness 运行期间升级过，暂时无法隔离 worker。请重启 Harness",
    }
    state_directory_writable(directory, folder) {
        en: "the state directory {directory} lies in {folder}, where workers can write. Move it elsewhere, and set \
             stateDir to that",
        zh: "状态目录 {directory} 位于 {folder} 之内，worker 可以写入那里。请把它移到别处，并相应设置 stateDir",
    }
    database_pointer_not_written(error) {
        en: "the command line could not be told of the database: {error}",
        zh: "无法为命令行记下所用的数据库：{error}",
    }
    host_mark_not_written(error) {
        en: "this host could not be given its mark: {error}",
        zh: "无法写入这台主机的标记：{error}",
    }
    database_url_unusable(reason) {
        en: "the database's URL cannot be used: {reason}",
        zh: "数据库的网址无法使用：{reason}",
    }
    database_password_unusable(reason) {
        en: "the database's password: {reason}",
        zh: "数据库的密码：{reason}",
    }
    database_is_newer(found, known) {
        en: "a newer dsh-concierge wrote this database (format {found}; this one reads up to {known}). Upgrade the \
             plugin",
        zh: "这个数据库由更新版本的 dsh-concierge 写入（格式 {found}，当前版本最高支持 {known}）。请升级插件",
    }
    database_is_foreign() {
        en: "this database is not one of dsh-concierge. Move it away, or choose another stateDir",
        zh: "这不是 dsh-concierge 的数据库。请把它移走，或另选一个 stateDir",
    }
    database_is_corrupt(damage) {
        en: "the database is corrupt ({damage}) and was left untouched. Restore a backup, or move it away to start \
             afresh",
        zh: "数据库已损坏（{damage}），未做任何改动。请恢复备份，或把它移走后重新开始",
    }
    state_directory_in_use() {
        en: "another engine is using this state directory. Stop the other Harness, or give this one its own stateDir",
        zh: "另一个引擎正在使用这个状态目录。请停止那个 Harness，或给这一个单独设置 stateDir",
    }
    database_without_wal(mode) {
        en: "SQLite cannot use WAL mode on this file system, only `{mode}`. Choose a stateDir on a local disk",
        zh: "SQLite 在这个文件系统上无法使用 WAL 模式，只能用 `{mode}`。请把 stateDir 设在本地磁盘上",
    }
    database_disk_full() {
        en: "the disk is full, so the database cannot be opened. Free some space",
        zh: "磁盘已满，无法打开数据库。请释放空间",
    }
    preset_not_installed(reason) {
        en: "The Router preset is not installed: {reason}.",
        zh: "Router 预设未安装：{reason}。",
    }
    preset_id_taken(id) {
        en: "a preset \"{id}\" already exists. Remove that one, or set routerPresetId",
        zh: "已存在名为“{id}”的预设。请删除它，或设置 routerPresetId",
    }
    endpoint_taken(error) {
        en: "A Source's endpoint is taken ({error}). Add it again with another, and --replace.",
        zh: "来源的端点已被占用（{error}）。请换一个端点，加上 --replace 重新添加。",
    }
}
