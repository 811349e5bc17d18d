//! Why git cannot do a step on a project, and what may not leave a clone.

catalogue! {
    commits_lost(ticket) {
        en: "the commits of {ticket}, on which it builds, are not on this machine",
        zh: "它所基于的 {ticket} 的提交不在这台机器上",
    }
    remote_branch_moved() {
        en: "the remote branch has moved",
        zh: "远程分支已更新",
    }
    git_says(words) {
        en: "git says: {words}",
        zh: "git 提示：{words}",
    }
    git_cannot_run(error) {
        en: "git cannot be run: {error}",
        zh: "无法运行 git：{error}",
    }
    git_timed_out() {
        en: "git did not end in time",
        zh: "git 未在时限内结束",
    }
    git_has_no_output() {
        en: "git has no output",
        zh: "git 没有输出",
    }
    branch_has_no_commit() {
        en: "its branch has no commit",
        zh: "它的分支没有提交",
    }
    git_named_no_files() {
        en: "git did not name the files",
        zh: "git 没有给出文件",
    }
    git_listed_no_changes() {
        en: "git did not list the changed files",
        zh: "git 没有列出改动的文件",
    }
    commit_not_received() {
        en: "its last commit did not arrive",
        zh: "它的最后一个提交没有送达",
    }
    hook_name_not_utf8() {
        en: "the name of a hook in your git config is not UTF-8, so it cannot be switched off",
        zh: "你的 git 配置中有一个钩子的名称不是 UTF-8，因此无法关闭它",
    }
    branch_moved_meanwhile() {
        en: "the branch has moved while its commits were being read",
        zh: "读取提交期间，分支发生了移动",
    }
    branch_has_own_commits(branch) {
        en: "{branch} has commits of yours, so it was not moved",
        zh: "{branch} 上有你的提交，因此没有移动它",
    }
    commit_not_in(commit, repository) {
        en: "commit {commit:.12} is not in {repository}",
        zh: "{repository} 中没有提交 {commit:.12}",
    }
    base_checked_out(branch, directory, cause) {
        en: "{branch} is checked out in {directory}, and cannot be updated without touching your work there; {cause}",
        zh: "{branch} 已检出在 {directory}，更新它会影响你在那里的工作；{cause}",
    }
    base_cannot_move(branch, cause) {
        en: "{branch} cannot be moved; {cause}",
        zh: "无法移动 {branch}；{cause}",
    }
    signature_required(repository, cause) {
        en: "{repository} accepts only signed commits, and git cannot sign one without a prompt ({cause}). Unlock your \
            signing key, and land it again",
        zh: "{repository} 只接受已签名的提交，而 git 无法在不提示的情况下签名（{cause}）。请解锁你的签名密钥，再重新合入",
    }
    signing_is_off(repository) {
        en: "{repository} accepts only signed commits, and commit.gpgSign is not set there. Set it, and land it again",
        zh: "{repository} 只接受已签名的提交，但那里没有设置 commit.gpgSign。请设置它，再重新合入",
    }
    changes_live_file(file) {
        en: "It changes {file}, which your git filters or settings would run outside the sandbox. Read that, and \
             merge it by hand.",
        zh: "它改动了 {file}，而你的 git 过滤器或设置会在沙箱之外运行它。请先阅读，再手动合并。",
    }
    origin_of(path) {
        en: "the origin of {path}",
        zh: "{path} 的远程仓库",
    }
    base_not_a_branch(base, place) {
        en: "its base {base} is not a branch in {place}",
        zh: "它的基准 {base} 不是 {place} 中的分支",
    }
    result_branch_gone(branch, repository) {
        en: "{branch} and its commits are no longer in {repository}",
        zh: "{branch} 及其提交已不在 {repository} 中",
    }
    remote_refuses_move(branch, cause) {
        en: "The remote refuses to move {branch}; {cause}",
        zh: "远程仓库拒绝移动 {branch}；{cause}",
    }
    lfs_not_installed(repository) {
        en: "{repository} uses Git LFS, but git-lfs is not installed; install it",
        zh: "{repository} 使用了 Git LFS，但没有安装 git-lfs；请安装它",
    }
    lfs_not_fetched(path, cause) {
        en: "the LFS content of {path} cannot be fetched ({cause})",
        zh: "无法获取 {path} 的 LFS 内容（{cause}）",
    }
    lfs_not_kept(path, cause) {
        en: "the LFS content of {path} cannot be kept: {cause}",
        zh: "无法保存 {path} 的 LFS 内容：{cause}",
    }
    lfs_content_differs() {
        en: "it is not what its pointer says",
        zh: "内容与它的指针不符",
    }
    repository_repacking() {
        en: "the repository is being repacked",
        zh: "仓库正在重新打包",
    }
    git_too_old(version, major, minor) {
        en: "{version} is older than {major}.{minor}",
        zh: "{version} 低于 {major}.{minor}",
    }
    push_to_unlisted_branch() {
        en: "the remote has rejected the push to a branch that it does not list",
        zh: "远程仓库拒绝了推送，且没有列出这个分支",
    }
    candidate_lacks_base() {
        en: "the commit to land does not have the base",
        zh: "要合入的提交不包含基准",
    }
    fork_has_no_url() {
        en: "the fork has no URL",
        zh: "这个复刻仓库没有网址",
    }
    export_not_a_file(kind) {
        en: "the {kind} is not a file",
        zh: "{kind} 不是文件",
    }
    path_has_line_break() {
        en: "its path has a line break",
        zh: "它的路径含有换行符",
    }
    partial_clone_incomplete(repository, cause) {
        en: "{repository} is a partial clone, and the files that it lacks cannot be fetched ({cause})",
        zh: "{repository} 是部分克隆，且无法获取它缺少的文件（{cause}）",
    }
    clone_not_stopped(error) {
        en: "its clone's git settings cannot be put away: {error}",
        zh: "无法收起它的克隆的 git 设置：{error}",
    }
    clone_not_resumed(error) {
        en: "its clone's git settings cannot be brought back: {error}",
        zh: "无法恢复它的克隆的 git 设置：{error}",
    }
    no_such_commit(commit) {
        en: "there is no commit {commit}",
        zh: "没有提交 {commit}",
    }
    too_many_submodules(limit) {
        en: "it has more than {limit} submodules",
        zh: "它的子模块超过 {limit} 个",
    }
    directory_in_the_way(directory) {
        en: "{directory} is in the way",
        zh: "{directory} 已被占用",
    }
    submodule_name_invalid(path) {
        en: "the submodule at {path} has a name or path that git would refuse",
        zh: "位于 {path} 的子模块的名称或路径不被 git 接受",
    }
    submodule_not_fetched(path, cause, repository, name) {
        en: "the submodule {path} cannot be fetched ({cause}). Check it out in {repository}, or leave it out with \
             `git config submodule.{name}.update none`",
        zh: "无法获取子模块 {path}（{cause}）。请在 {repository} 中检出它，或用 `git config submodule.{name}.update \
             none` 排除它",
    }
    submodule_commit_missing(path, commit) {
        en: "the submodule {path} is at {commit}, which its remote does not have",
        zh: "子模块 {path} 位于 {commit}，但它的远程仓库没有这个提交",
    }
    base_outside_origin(name, default) {
        en: "the base {name} is not part of origin's {default}, so a pull request would bring other commits along. \
             Choose a branch of origin as the base",
        zh: "基准 {name} 不属于 origin 的 {default}，拉取请求会带上其他提交。请选择 origin 的一个分支作为基准",
    }
    folder_in_repository() {
        en: "it is a folder in one",
        zh: "它只是仓库里的一个文件夹",
    }
    not_a_repository(path, cause) {
        en: "{path} is not the top of a git repository ({cause})",
        zh: "{path} 不是 git 仓库的顶层（{cause}）",
    }
    branch_name_taken(path) {
        en: "the branch concierge in {path} leaves no room for concierge/<ticket>; rename it",
        zh: "{path} 中的分支 concierge 使 concierge/<ticket> 无法创建；请给它改名",
    }
    repository_empty(path) {
        en: "the repository at {path} has no commit yet",
        zh: "位于 {path} 的仓库还没有提交",
    }
    origin_missing(path) {
        en: "pullRequests needs a remote called origin in {path}, and so does push",
        zh: "pullRequests 和 push 都需要 {path} 中有名为 origin 的远程仓库",
    }
    no_such_base(name, place) {
        en: "there is no base {name} in {place}",
        zh: "{place} 中没有基准 {name}",
    }
    work_in_submodule(path) {
        en: "You have changes, commits or a stash in the submodule {path}. It is another repository, so they cannot \
             be delivered. Undo them there, or report \"blocked\" if the task needs them. You may move it to a commit \
             that its remote has.",
        zh: "你在子模块 {path} 里有改动、提交或储藏。它是另一个仓库，所以这些内容无法交付。请在那里撤销它们；\
             如果任务需要它们，就汇报 \"blocked\"。你可以把它移到它的远程仓库已有的提交上。",
    }
    nested_repository(path) {
        en: "{path} is a git repository of its own, so its files are not in your commit. Run `git rm --cached` on it, \
             delete its .git, and add the files.",
        zh: "{path} 是一个独立的 git 仓库，所以它的文件不在你的提交里。请对它运行 `git rm --cached`，删除它的 .git，\
             再添加这些文件。",
    }
    file_needs_encryption(path) {
        en: "{path} must be encrypted when it is committed, and this clone has no key. Take it out of every commit, \
             not only the last.",
        zh: "{path} 提交时必须加密，而这个克隆没有密钥。请把它从每一个提交中移除，而不只是最后一个。",
    }
    private_file_committed(path) {
        en: "{path} is one of the operator's private files, which can never be committed. Take it out of every \
             commit, not only the last.",
        zh: "{path} 是管理员的私有文件，绝不能提交。请把它从每一个提交中移除，而不只是最后一个。",
    }
    commit_message() {
        en: "a commit's message",
        zh: "一条提交说明",
    }
    holds_configured_secret(file) {
        en: "{file} holds a secret from the config",
        zh: "{file} 含有配置中的密钥",
    }
    holds_private_key(file) {
        en: "{file} holds a private key",
        zh: "{file} 含有私钥",
    }
    is_copied_file(file) {
        en: "{file} is an ignored file of the operator's",
        zh: "{file} 是管理员的一个被忽略的文件",
    }
    holds_copied_value(file) {
        en: "{file} holds a value from an ignored file of the operator's",
        zh: "{file} 含有管理员被忽略的文件中的值",
    }
    is_attachment(file) {
        en: "{file} is in the folder of the operator's attachments",
        zh: "{file} 位于管理员的附件文件夹中",
    }
    holds_token(file, owner) {
        en: "{file} holds a token for {owner}",
        zh: "{file} 含有 {owner} 的令牌",
    }
    is_too_large(file, bytes, limit) {
        en: "{file} has {bytes} bytes, and maxFileBytes is {limit}",
        zh: "{file} 有 {bytes} 字节，而 maxFileBytes 是 {limit}",
    }
}
