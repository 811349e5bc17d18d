//! What is wrong with the config, or with the file that holds it. An `expected_` entry completes [`must_be`].

catalogue! {
    must_be(name, expected) {
        en: "{name} must be {expected}",
        zh: "{name} 必须是{expected}",
    }
    config_key_must_be(key, expected) {
        en: "config key {key} must be {expected}",
        zh: "配置项 {key} 必须是{expected}",
    }
    config_not_a_mapping() {
        en: "config must be a mapping of keys to values",
        zh: "config 必须是从键到值的映射",
    }
    unknown_config_key(key, nearest) {
        en: "unknown config key {key}; did you mean {nearest}?",
        zh: "无法识别的配置项 {key}；是不是 {nearest}？",
    }
    host_keys_without_database() {
        en: "hostId and the database's password have no effect without the config key database",
        zh: "没有配置项 database 时，hostId 和数据库密码不起作用",
    }
    two_database_passwords() {
        en: "config keys databasePasswordFile and databasePasswordEnv must not both be set",
        zh: "配置项 databasePasswordFile 和 databasePasswordEnv 不能同时设置",
    }
    correct_the_config(errors) {
        en: "{errors}. Correct the row `concierge` in the profile's cordis.patch.yml",
        zh: "{errors}。请在 profile 的 cordis.patch.yml 中改正 `concierge` 这一项",
    }
    expected_number(least) {
        en: "a number of at least {least}",
        zh: "不小于 {least} 的数",
    }
    expected_amount(most) {
        en: "a number from 0 to {most}",
        zh: " 0 到 {most} 之间的数",
    }
    expected_flag() {
        en: "true or false",
        zh: " true 或 false",
    }
    expected_string() {
        en: "a string",
        zh: "字符串",
    }
    expected_strings() {
        en: "a list of strings, none of them blank",
        zh: "不含空项的字符串列表",
    }
    expected_list() {
        en: "a list",
        zh: "列表",
    }
    expected_one_of(choices) {
        en: "one of {choices}",
        zh: "以下之一：{choices}",
    }
    expected_path() {
        en: "an absolute path, or one that starts with ~/",
        zh: "绝对路径，或以 ~/ 开头的路径",
    }
    expected_url() {
        en: "an http or https URL",
        zh: " http 或 https 网址",
    }
    expected_public_url() {
        en: "an http or https URL with no ?, # or @",
        zh: "不含 ?、# 和 @ 的 http 或 https 网址",
    }
    expected_database_url(problem) {
        en: "the URL of a PostgreSQL database ({problem})",
        zh: " PostgreSQL 数据库的网址（{problem}）",
    }
    expected_variable() {
        en: "the name of an environment variable",
        zh: "环境变量的名称",
    }
    expected_host_id() {
        en: "up to 64 letters, digits, dots, dashes and underscores",
        zh: "由字母、数字、点、短横线和下划线组成的名称，最多 64 个字符",
    }
    expected_spelling(key) {
        en: "spelt {key}",
        zh: " {key} 这个写法",
    }
    expected_under_project() {
        en: "indented under its project",
        zh: "某个项目之下的配置项，请缩进",
    }
    expected_currency() {
        en: "a label of at most 12 characters, such as USD",
        zh: "最多 12 个字符的标签，例如 USD",
    }
    expected_prices() {
        en: "a mapping of models to their prices for a million tokens",
        zh: "从模型到每百万 token 价格的映射",
    }
    expected_named_models() {
        en: "a mapping in which no model's name is blank",
        zh: "模型名称都不为空的映射",
    }
    expected_valid_price(model, problem) {
        en: "valid, but for {model}, {problem}",
        zh: "有效的值，但对于 {model}，{problem}",
    }
    price_not_a_mapping() {
        en: "a mapping with input and output is expected",
        zh: "应为含有 input 和 output 的映射",
    }
    expected_projects() {
        en: "a mapping of names to projects",
        zh: "从名称到项目的映射",
    }
    expected_plain_project_names(name) {
        en: "a mapping whose names have only letters, digits and -_. (unlike {name})",
        zh: "名称只含字母、数字和 -_. 的映射（{name} 不符合）",
    }
    expected_valid_project(name, problem) {
        en: "valid, but in project {name}, {problem}",
        zh: "有效的值，但在项目 {name} 中，{problem}",
    }
    project_not_a_mapping() {
        en: "a mapping with a path is expected",
        zh: "应为含有 path 的映射",
    }
    pull_requests_need_github() {
        en: "pullRequests needs github: owner/name",
        zh: "pullRequests 需要同时设置 github，形式为“所有者/名称”",
    }
    expected_valid_globs(glob) {
        en: "a list of valid globs, but {glob} is not one. Each [ needs its ], and ** must stand alone between slashes",
        zh: "有效的通配模式列表，但 {glob} 无效。每个 [ 都要有对应的 ]，且 ** 必须单独位于斜杠之间",
    }
    expected_globs() {
        en: "a list of globs that start at the top of the repository, such as [.env, config/*.key]",
        zh: "从仓库顶层写起的通配模式列表，例如 [.env, config/*.key]",
    }
    expected_fewer_alternatives(most, glob) {
        en: "globs with at most {most} alternatives each, unlike {glob}",
        zh: "各自最多展开成 {most} 项的通配模式，{glob} 不符合",
    }
    expected_branch_prefix() {
        en: "the beginning of a branch's name, in letters, digits and -_/, such as bot/",
        zh: "分支名称的开头，由字母、数字和 -_/ 组成，例如 bot/",
    }
    expected_repository() {
        en: "owner/name",
        zh: "“所有者/名称”的形式",
    }
    expected_destinations() {
        en: "a list of destinations",
        zh: "通知目标的列表",
    }
    expected_valid_destination(number, problem) {
        en: "valid, but for destination {number}, {problem}",
        zh: "有效的值，但对于第 {number} 个通知目标，{problem}",
    }
    destination_not_a_mapping() {
        en: "a mapping with kind and urlFile is expected",
        zh: "应为含有 kind 和 urlFile 的映射",
    }
    destination_repeated() {
        en: "the URL is that of an earlier one",
        zh: "网址与前面的一个目标相同",
    }
    destination_without_url() {
        en: "urlFile or urlEnv is required",
        zh: "必须有 urlFile 或 urlEnv",
    }
    secret_in_config(key) {
        en: "{key} is a secret: give {key}File or {key}Env",
        zh: "{key} 是密钥：请改用 {key}File 或 {key}Env",
    }
    only_one_of_keys(first, second) {
        en: "{first} and {second} must not both be set",
        zh: "{first} 和 {second} 不能同时设置",
    }
    expected_grants(kinds) {
        en: "a mapping with some of the keys {kinds}",
        zh: "只含以下键的映射：{kinds}",
    }
    expected_valid_grants(kind, expected) {
        en: "valid, but each entry of {kind} must be {expected}",
        zh: "有效的值，但 {kind} 的每一项都必须是{expected}",
    }
    expected_host() {
        en: "a host such as example.com, *.example.com or db.internal:5432, with no scheme or path",
        zh: "不带协议和路径的主机，例如 example.com、*.example.com 或 db.internal:5432",
    }
    expected_port() {
        en: "a port from 1 to 65535",
        zh: " 1 到 65535 之间的端口",
    }
    expected_variable_or_setting() {
        en: "a variable's name, or NAME=value",
        zh: "变量的名称，或“名称=值”的形式",
    }
    expected_tool() {
        en: "a tool's name, which may end in *",
        zh: "工具的名称，可以以 * 结尾",
    }
    database_url_malformed() {
        en: "it must be a URL like postgres://user@server:5432/name",
        zh: "应写成 postgres://user@server:5432/name 这样的形式",
    }
    database_url_has_password() {
        en: "it must not hold a password. Use databasePasswordFile or databasePasswordEnv",
        zh: "其中不能含有密码。请改用 databasePasswordFile 或 databasePasswordEnv",
    }
    database_url_without_server() {
        en: "it names no server",
        zh: "其中没有写服务器",
    }
    verify_ca_without_roots() {
        en: "sslmode=verify-ca needs sslrootcert=FILE",
        zh: "sslmode=verify-ca 需要同时设置 sslrootcert=文件",
    }
    unknown_sslmode() {
        en: "sslmode must be disable, allow, prefer, require, verify-ca or verify-full",
        zh: "sslmode 必须是 disable、allow、prefer、require、verify-ca 或 verify-full",
    }
    at_config_line(line, file, remark) {
        en: "line {line} of {file}: {remark}",
        zh: "{file} 第 {line} 行：{remark}",
    }
    config_has_no_effect(mistakes) {
        en: "{mistakes}. What you wrote has no effect until that is corrected.",
        zh: "{mistakes}。改正之前，所写的内容不会生效。",
    }
    invalid_yaml(problem) {
        en: "this is not valid YAML ({problem})",
        zh: "不是有效的 YAML（{problem}）",
    }
    yaml_has_tabs() {
        en: "indent with spaces, and not with tabs",
        zh: "请用空格缩进，不要用制表符",
    }
    rows_after_empty_list() {
        en: "the Harness reads nothing after the line `[]`. Delete that line",
        zh: "Harness 不会读取 `[]` 这一行之后的内容。请删除这一行",
    }
    second_yaml_document() {
        en: "a second document begins here. Delete the line `---` above",
        zh: "这里开始了第二个文档。请删除上面的 `---`",
    }
    key_given_twice(key) {
        en: "the key {key} is given twice",
        zh: "{key} 出现了两次",
    }
    not_a_row() {
        en: "a row must begin with `- id:`",
        zh: "每一项必须以 `- id:` 开头",
    }
    row_indented() {
        en: "this row must not be indented",
        zh: "这一项不能缩进",
    }
    row_id_misspelt() {
        en: "the id of this row must be concierge",
        zh: "这一项的 id 必须是 concierge",
    }
    row_without_id() {
        en: "this dash begins a new row, which has no id",
        zh: "这个短横线开始了新的一项，但它没有 id",
    }
    config_replaced(line) {
        en: "this replaces the whole config of line {line}. Make them one",
        zh: "这里会整个替换第 {line} 行的配置。请把两处合并",
    }
    config_misspelt(key) {
        en: "the key {key} must be spelt config",
        zh: "{key} 应写作 config",
    }
    key_outside_config(key) {
        en: "the key {key} must be indented under `config:`",
        zh: "{key} 必须缩进到 `config:` 之下",
    }
    key_in_foreign_row(key) {
        en: "the key {key} stands in the row of another plugin",
        zh: "{key} 写在了另一个插件的配置里",
    }
    expected_models() {
        en: "a model's name, or a list of names from cheap to strong",
        zh: "模型名称，或按从便宜到强大排列的名称列表",
    }
}
