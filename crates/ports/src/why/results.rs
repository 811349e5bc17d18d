//! What a result lacks, and why it has only the name of a file.

catalogue! {
    result_on_other_host(host, directory) {
        en: "Host {host} has not stored this result. It is there, in {directory}.",
        zh: "主机 {host} 还没有保存这个成果。它在那台主机的 {directory}。",
    }
    result_files_unreadable(error) {
        en: "Its files could not be read: {error}.",
        zh: "无法读取它的文件：{error}。",
    }
    result_lists_too_many(limit, directory) {
        en: "A result lists at most {limit} files. The others are in {directory}.",
        zh: "一个成果最多列出 {limit} 个文件，其余的在 {directory}。",
    }
    no_diff_without_project(project) {
        en: "There is no diff, since the config has no project {project}.",
        zh: "配置中没有项目 {project}，因此没有差异。",
    }
    no_diff(reason) {
        en: "There is no diff: {reason}.",
        zh: "没有差异：{reason}。",
    }
    check_log_not_kept() {
        en: "The check passed, and its log was not kept.",
        zh: "检查已通过，日志未保留。",
    }
    queue_log_not_here(commit) {
        en: "The merge queue's last check was of {commit:.12}. Its log is not stored, and this host does not have it.",
        zh: "合并队列最近检查的是 {commit:.12}。日志没有保存，这台主机上也没有。",
    }
    landed_diff_not_here(commit) {
        en: "The diff of {commit:.12}, which landed, is not stored and cannot be read here. The diff shown is that of its last revision.",
        zh: "已合入的 {commit:.12} 的差异没有保存，在这里也无法读取。显示的是最新修订的差异。",
    }
    no_comparison(reason) {
        en: "The revisions cannot be compared: {reason}.",
        zh: "无法比较这两个修订：{reason}。",
    }
    no_such_revision(ticket, number, count) {
        en: "the result of {ticket} has no revision {number}. They count from 1, and it has {count}",
        zh: "{ticket} 的成果没有第 {number} 个修订。修订从 1 开始编号，共有 {count} 个",
    }
    too_few_revisions(ticket) {
        en: "the result of {ticket} has fewer than two revisions, so there is nothing to compare",
        zh: "{ticket} 的成果不足两个修订，无从比较",
    }
    check_log_unreadable(error) {
        en: "The check's log could not be read: {error}.",
        zh: "无法读取检查日志：{error}。",
    }
    left_out_no_room(size) {
        en: "a result's files may have {size} in all",
        zh: "一个成果的文件总共最多 {size}",
    }
    left_out_outside() {
        en: "it leads out of the Ticket's directory",
        zh: "它指向工单目录之外",
    }
    left_out_skipped() {
        en: "hidden files and installed packages are read only if the worker names them",
        zh: "隐藏文件和已安装的包只有在 worker 点名时才会读取",
    }
    left_out_secret() {
        en: "it holds a secret, or is one of the project's `copy` files",
        zh: "含有密钥，或是项目 `copy` 的文件",
    }
    left_out_missing() {
        en: "it was not there",
        zh: "文件不存在",
    }
    left_out_unreadable() {
        en: "it could not be read",
        zh: "无法读取",
    }
    left_out_elsewhere() {
        en: "its host has not stored it",
        zh: "所在主机还没有保存它",
    }
    result_has_only_name(reason) {
        en: "the result has only its name: {reason}",
        zh: "成果里只有它的名称：{reason}",
    }
    not_a_result_part() {
        en: "that is no part of a result",
        zh: "这不是成果的组成部分",
    }
    result_lacks(ticket, part, reason) {
        en: "ticket {ticket} has no {part}. {reason}",
        zh: "工单 {ticket} 没有{part}。{reason}",
    }
    part_diff() {
        en: "diff",
        zh: "差异",
    }
    part_check_log() {
        en: "check log",
        zh: "检查日志",
    }
    part_file(path, names) {
        en: "file {path} in its result, which has: {names}",
        zh: "文件 {path}。它的成果里有：{names}",
    }
    no_file_names() {
        en: "none",
        zh: "无",
    }
    more_file_names(names, more) {
        en: "{names}, and {more} more",
        zh: "{names}，以及另外 {more} 个",
    }
    result_directory(directory) {
        en: "Its directory: {directory}",
        zh: "它的目录：{directory}",
    }
    result_without_project() {
        en: "It has no project, so its result is its files.",
        zh: "它不属于任何项目，因此成果就是它的文件。",
    }
    no_commit_passed_yet() {
        en: "No commit of its has passed the check yet.",
        zh: "它还没有通过检查的提交。",
    }
    no_commit_made() {
        en: "It made no commit.",
        zh: "它没有做任何提交。",
    }
    no_check_ended_yet() {
        en: "No check has ended yet.",
        zh: "还没有运行完的检查。",
    }
    no_check_ran() {
        en: "No check ran on its commits.",
        zh: "它的提交没有经过检查。",
    }
    clone_unreadable(error) {
        en: "Its clone could not be read: {error}.",
        zh: "无法读取它的克隆：{error}。",
    }
    only_in_directory(directory, files) {
        en: "Not committed, and so only in {directory}: {files}.",
        zh: "以下文件未提交，只在 {directory} 中：{files}。",
    }
    commits_stay_in(directory, cause) {
        en: "Its last commits stay in {directory}: {cause}.",
        zh: "最后的提交留在 {directory}：{cause}。",
    }
}
