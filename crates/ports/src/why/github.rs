//! Why GitHub gave nothing, or will not merge a pull request.

catalogue! {
    github_rate_limited(seconds) {
        en: "GitHub's rate limit is reached for another {seconds} s",
        zh: "已达到 GitHub 的速率限制，还需等待 {seconds} 秒",
    }
    github_answered(status) {
        en: "GitHub answered {status}",
        zh: "GitHub 返回 {status}",
    }
    github_timed_out() {
        en: "GitHub did not answer in time",
        zh: "GitHub 未及时响应",
    }
    github_unreachable(error) {
        en: "cannot reach GitHub: {error}",
        zh: "无法连接 GitHub：{error}",
    }
    github_answer_not_json(line, column) {
        en: "the answer is not the JSON of GitHub's API (line {line}, column {column})",
        zh: "应答不是 GitHub API 的 JSON（第 {line} 行第 {column} 列）",
    }
    github_answer_too_large(mebibytes) {
        en: "GitHub's answer is larger than {mebibytes} MiB",
        zh: "GitHub 的应答大于 {mebibytes} MiB",
    }
    github_list_too_long(pages) {
        en: "GitHub's list has more than {pages} pages",
        zh: "GitHub 的列表超过 {pages} 页",
    }
    github_redirected_too_often(times) {
        en: "GitHub redirected more than {times} time{times:#}",
        zh: "GitHub 重定向超过 {times} 次",
    }
    github_left_api_base() {
        en: "GitHub pointed to an address outside --api-base",
        zh: "GitHub 指向了 --api-base 之外的地址",
    }
    github_gave_no_number() {
        en: "GitHub gave no number",
        zh: "GitHub 没有给出编号",
    }
    github_needs_token() {
        en: "GitHub needs a token: add the Source again with --token-file",
        zh: "GitHub 需要令牌：请加上 --token-file 重新添加这个来源",
    }
    github_token_malformed() {
        en: "the token has characters that a header cannot hold",
        zh: "令牌含有不能放进请求头的字符",
    }
    github_token_of_other(owner, account) {
        en: "the token belongs to {owner}, but --account is {account}",
        zh: "令牌属于 {owner}，但 --account 是 {account}",
    }
    github_needs_app_key() {
        en: "with --app-id, the token must be the App's private key, as a .pem file",
        zh: "使用 --app-id 时，令牌必须是该 App 的私钥（.pem 文件）",
    }
    github_needs_sso() {
        en: "the token is not authorised for the organisation's SAML single sign-on. Authorise it under Configure \
             SSO, in its settings",
        zh: "令牌未获得该组织的 SAML 单点登录授权。请在令牌设置的 Configure SSO 中授权",
    }
    github_needs_repositories() {
        en: "GitHub serves no notifications to a fine-grained token; add the Source again with --repo",
        zh: "GitHub 不向细粒度令牌提供通知，请加上 --repo 重新添加这个来源",
    }
    github_notifications() {
        en: "notifications",
        zh: "通知",
    }
    github_config_wrong(problem) {
        en: "{problem}; mend it with `concierge source add`",
        zh: "{problem}；请用 `concierge source add` 改正",
    }
    github_repositories_wrong() {
        en: "no entry of repositories is an owner/name",
        zh: "repositories 中没有一项是“所有者/名称”的形式",
    }
    expected_github_login() {
        en: "a GitHub login, such as acme-bot",
        zh: " GitHub 登录名，例如 acme-bot",
    }
    expected_api_base() {
        en: "an http(s) URL with no login or query, such as https://HOST/api/v3",
        zh: "不含登录信息和查询参数的 http(s) 网址，例如 https://HOST/api/v3",
    }
    github_not_watched(place) {
        en: "this Source does not watch {place}",
        zh: "这个来源没有监听 {place}",
    }
    github_address_incomplete() {
        en: "the address names no repository and number",
        zh: "地址中没有仓库和编号",
    }
    github_head_not_a_commit() {
        en: "its head is not the id of a commit",
        zh: "它的 head 不是提交的 id",
    }
    github_repository_public(name) {
        en: "{name} is a public repository with no project of yours",
        zh: "{name} 是公开仓库，且不属于你的任何项目",
    }
    github_pull_is_draft() {
        en: "Its pull request is a draft.",
        zh: "它的拉取请求还是草稿。",
    }
    github_mergeability_unknown() {
        en: "GitHub has not worked out yet whether its pull request can be merged.",
        zh: "GitHub 还没有算出它的拉取请求能否合并。",
    }
    github_checks_not_passed(names) {
        en: "These checks of its pull request have not passed: {names}.",
        zh: "它的拉取请求有这些检查未通过：{names}。",
    }
    github_checks_running(names) {
        en: "These checks of its pull request are still running: {names}.",
        zh: "它的拉取请求有这些检查仍在运行：{names}。",
    }
    github_unseen_check_failed() {
        en: "GitHub says that a check of its pull request has not passed.",
        zh: "GitHub 表示它的拉取请求有检查未通过。",
    }
    github_checks_not_begun() {
        en: "The checks of its pull request have not begun.",
        zh: "它的拉取请求的检查尚未开始。",
    }
}
