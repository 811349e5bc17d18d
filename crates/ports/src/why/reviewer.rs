//! What a reviewer's brief says after its instructions, which are in the domain's `review` folder.

catalogue! {
    reviewer_resumed() {
        en: "You were interrupted. Go on with your review, and end with superagent_verdict.",
        zh: "你被打断了。请继续审查，并以 superagent_verdict 结束。",
    }
    reviewer_directory(directory) {
        en: "\nThe work is in the directory {directory}.\n",
        zh: "\n工作位于目录 {directory}。\n",
    }
    reviewer_attachments(paths) {
        en: "These files there came with the request, and the worker may have changed them: {paths}\n",
        zh: "那里的这些文件随请求而来，worker 可能改动过它们：{paths}\n",
    }
    reviewer_earlier_findings() {
        en: "See whether each is mended, mistaken, or overridden by a follow-up.",
        zh: "请逐条确认：是已经修好，是意见有误，还是被后续消息推翻了。",
    }
    reviewer_no_new_commit() {
        en: "No commit has been made since.",
        zh: "此后没有新的提交。",
    }
    section_request() {
        en: "The request",
        zh: "请求",
    }
    reviewer_request() {
        en: "This is what the work has to meet. A follow-up overrides what came before it.",
        zh: "这是工作必须满足的内容。后续消息优先于它之前的内容。",
    }
    section_earlier_requests() {
        en: "Earlier requests",
        zh: "先前的请求",
    }
    reviewer_earlier_requests() {
        en: "The work builds on what was done for these, and may include that. It must still meet them, unless a \
             later request says otherwise. The original request comes first.",
        zh: "这项工作基于为这些请求所做的工作，并可能包含它们。除非之后的请求另有说明，它仍须满足这些请求。\
             最初的请求排在最前。",
    }
    section_earlier_findings() {
        en: "What an earlier reviewer found",
        zh: "先前的审查者发现的问题",
    }
    reviewer_no_change() {
        en: "The worker has changed nothing in the repository, which is right only if the request needs no change. \
             This answer is its result. Check it against the files.",
        zh: "worker 没有改动仓库，只有请求不需要改动时这才是对的。这份回答就是它的成果。请对照文件核实。",
    }
    reviewer_no_repository() {
        en: "There is no repository, and so no diff and no check. This answer and the files in the directory are the \
             result. Check what the answer claims against the files.",
        zh: "没有仓库，所以没有差异，也没有检查。这份回答和目录中的文件就是成果。请对照文件核实回答中的说法。",
    }
    section_answer() {
        en: "The answer",
        zh: "回答",
    }
    section_files() {
        en: "Files that the worker hands in",
        zh: "worker 交付的文件",
    }
    reviewer_files() {
        en: "They are in the directory.",
        zh: "它们在目录中。",
    }
    reviewer_check_not_run() {
        en: "It did not run, since the commits are those of an earlier request.",
        zh: "检查没有运行，因为这些提交属于先前的请求。",
    }
    reviewer_no_check() {
        en: "The project has none, so nothing has tested this work.",
        zh: "项目没有检查，所以这项工作没有经过任何测试。",
    }
    reviewer_check_passed() {
        en: "It has passed on this commit. Its output ends as below.",
        zh: "检查在这个提交上已通过。输出的结尾如下。",
    }
    section_check() {
        en: "The check",
        zh: "检查",
    }
    section_changed_files() {
        en: "The changed files",
        zh: "改动的文件",
    }
    section_diff() {
        en: "The diff",
        zh: "差异",
    }
    reviewer_diff() {
        en: "It is against the base.",
        zh: "这是相对于基准的差异。",
    }
    reviewer_changed_files(count, base, commit) {
        en: "There are {count}. Tests, and files that may decide what the check runs, come first. For one that is too \
             large, run `git diff {base}...{commit} -- FILE` in the directory.",
        zh: "共有 {count} 个。测试以及可能决定检查内容的文件排在前面。某个文件过大时，请在目录中运行 `git diff \
             {base}...{commit} -- FILE`。",
    }
    file_is_protected(file) {
        en: "{file}, protected by the operator",
        zh: "{file}，受管理员保护",
    }
    patch_is_cut(file) {
        en: "{file}, too large to be given whole",
        zh: "{file}，过大，无法完整给出",
    }
    parts_not_shown(count, place) {
        en: "{count} more are not shown. Read them from {place}.",
        zh: "另有 {count} 项没有显示。请从 {place} 读取。",
    }
    part_shortened(chars, place) {
        en: "That is shortened from {chars} characters. Read on from {place}.",
        zh: "以上内容由 {chars} 个字符缩短而来。请从 {place} 继续读取。",
    }
    answer_to_question(question, answer) {
        en: "In answer to the question {question}:\n{answer}",
        zh: "对问题 {question} 的回答：\n{answer}",
    }
    reviewer_title(title) {
        en: "Review: {title}",
        zh: "审查：{title}",
    }
}
