//! Goals: their plans, their steps and their one result.

catalogue! {
    to_approve_plan() {
        en: "approve a plan",
        zh: "批准计划",
    }
    to_skip_step() {
        en: "skip a step",
        zh: "跳过步骤",
    }
    plan_has_no_steps() {
        en: "A plan needs at least one step.",
        zh: "计划至少需要一个步骤。",
    }
    plan_too_long(count, most) {
        en: "The plan has {count} step{count:#}, and may have at most {most}. Join the small ones, or leave a part for a \
             later goal.",
        zh: "计划有 {count} 个步骤，最多只能有 {most} 个。请合并较小的步骤，或把一部分留给之后的目标。",
    }
    step_id_invalid(id, most) {
        en: "The step id {id} is not usable. An id has 1 to {most} letters, digits, dots, dashes or underscores.",
        zh: "步骤 id {id} 不可用。id 由 1 到 {most} 个字母、数字、点、连字符或下划线组成。",
    }
    step_id_repeated(id) {
        en: "Two steps have the id {id}. Give each its own.",
        zh: "有两个步骤的 id 都是 {id}。请为每个步骤使用不同的 id。",
    }
    step_is_done(id) {
        en: "The step {id} is done already and stays. Leave it out, or give new work another id.",
        zh: "步骤 {id} 已经完成并会保留。请不要再列出它，或为新的工作换一个 id。",
    }
    step_field(field, id) {
        en: "the {field} of step {id}",
        zh: "步骤 {id} 的 {field}",
    }
    in_step(id, problem) {
        en: "In step {id}: {problem}",
        zh: "步骤 {id}：{problem}",
    }
    step_after_unknown(id, other) {
        en: "The step {id} comes after {other}, which is not in the plan. `after` takes the ids of other steps.",
        zh: "步骤 {id} 排在 {other} 之后，但计划中没有后者。`after` 应填写其他步骤的 id。",
    }
    steps_in_circle(circle) {
        en: "These steps wait for each other in a circle, so none could start: {circle}. Take one of them out of \
             another's `after`.",
        zh: "这些步骤互相等待，形成循环，因此都无法开始：{circle}。请把其中一个从另一个的 `after` 中去掉。",
    }
    outside_plan_project() {
        en: "A request from outside stays in its own project, so its steps cannot name another.",
        zh: "来自外部的请求只能留在它自己的项目中，因此它的步骤不能指定其他项目。",
    }
    no_such_step(id, known) {
        en: "The plan has no step {id}. Its steps are {known}.",
        zh: "计划中没有步骤 {id}。它的步骤有 {known}。",
    }
    step_cannot_plan() {
        en: "This Ticket is a part of a goal, or finishes one, so it cannot plan further. Do the work, or report \
             \"blocked\" and say why it is too large.",
        zh: "这个工单是某个目标的一部分或负责为其收尾，因此不能再制定计划。请完成工作，或汇报 \"blocked\" 并说明它为何过大。",
    }
    result_cannot_plan() {
        en: "Work on an earlier result or on a pull request cannot become a goal.",
        zh: "针对已有成果或拉取请求的工作不能变成目标。",
    }
    plan_after_changes() {
        en: "A plan changes nothing, and your directory has changes that its steps would not get. Finish the work \
             yourself, or undo your changes and then propose the plan.",
        zh: "计划本身不做任何改动，而你的目录中有步骤拿不到的改动。请自己完成工作，或先撤回改动再提出计划。",
    }
    plan_expected() {
        en: "This Ticket asks for a plan. End with superagent_plan, or report \"blocked\" or \"failed\".",
        zh: "这个工单需要的是计划。请以 superagent_plan 结束，或汇报 \"blocked\" 或 \"failed\"。",
    }
    plan_was_proposed() {
        en: "Your round has ended. The plan is with the operator, or its steps are under way.",
        zh: "你的这一轮已经结束。计划已交给管理员，或其步骤正在进行。",
    }
    no_plan_waits(ticket) {
        en: "{ticket} has no plan that waits for approval.",
        zh: "{ticket} 没有等待批准的计划。",
    }
    plan_has_changed(ticket, revision) {
        en: "The plan of {ticket} is now at revision {revision}. Look at that, and name it.",
        zh: "{ticket} 的计划现在是第 {revision} 版。请先查看该版本，并指明它。",
    }
    plan_builds_on(ticket, earlier) {
        en: "{ticket} comes after {earlier}, which has not landed. Its steps start from the base, so land that first.",
        zh: "{ticket} 排在 {earlier} 之后，而后者尚未合入。它的步骤从基准开始，所以请先合入后者。",
    }
    no_host_for_project(project) {
        en: "No running host has the project {project}.",
        zh: "没有正在运行的主机拥有项目 {project}。",
    }
    not_a_step(ticket) {
        en: "{ticket} is not an unfinished step of an open goal.",
        zh: "{ticket} 不是某个进行中目标的未完成步骤。",
    }
    step_belongs_to_goal(ticket, goal) {
        en: "{ticket} is a step of the goal {goal}. Send that a message to change its plan, or act on its result once \
             it has one.",
        zh: "{ticket} 是目标 {goal} 的一个步骤。若要修改计划，请给该目标发消息；或等它有了成果后再对成果操作。",
    }
    step_dropped(goal) {
        en: "The goal {goal} goes on without it.",
        zh: "目标 {goal} 将在没有它的情况下继续。",
    }
    goal_has_ended(goal) {
        en: "Its goal {goal} has ended.",
        zh: "它所属的目标 {goal} 已经结束。",
    }
    goal_branch_elsewhere(host) {
        en: "The goal's branch is on the host {host}, which was lost. Reopen this when that host is back, or have the \
             rest planned again.",
        zh: "目标的分支在已失联的主机 {host} 上。请在该主机恢复后重新打开，或重新规划其余部分。",
    }
    goal_branch_gone(branch) {
        en: "The goal's branch {branch}, which has its finished steps, is gone from the repository.",
        zh: "仓库中已没有目标的分支 {branch}，而已完成的步骤都在该分支上。",
    }
    goal_waits_for_plan() {
        en: "It waits for its planner.",
        zh: "它在等待规划者。",
    }
    goal_waits_for_approval() {
        en: "Its plan waits for your approval.",
        zh: "它的计划在等待你批准。",
    }
    goal_waits_for_answer() {
        en: "Its planner waits for your answer.",
        zh: "它的规划者在等待你的回答。",
    }
    goal_is_paused() {
        en: "It is paused.",
        zh: "它已暂停。",
    }
    goal_is_over_budget() {
        en: "Its budget is used up.",
        zh: "它的预算已用完。",
    }
    goal_is_gathering() {
        en: "All steps are in, and it is putting them together.",
        zh: "所有步骤都已完成，正在把它们合到一起。",
    }
    goal_step_failed(step) {
        en: "The step {step} has failed. Reopen it, skip it, or have the rest planned again.",
        zh: "步骤 {step} 失败了。请重新打开它、跳过它，或重新规划其余部分。",
    }
    goal_step_needs_you(step) {
        en: "The step {step} needs you.",
        zh: "步骤 {step} 需要你处理。",
    }
    goal_step_works(step) {
        en: "It waits for the step {step}, which is being worked on.",
        zh: "它在等待正在进行的步骤 {step}。",
    }
    goal_step_lands(step) {
        en: "It waits for the step {step}, which is in the merge queue.",
        zh: "它在等待合并队列中的步骤 {step}。",
    }
    goal_step_held(step) {
        en: "It waits for the step {step}, which is held.",
        zh: "它在等待被挂起的步骤 {step}。",
    }
    goal_step_queued(step) {
        en: "It waits for a slot for the step {step}.",
        zh: "它在等待步骤 {step} 获得槽位。",
    }
    goal_progress(done, total) {
        en: "{done} of {total} steps are in.",
        zh: "已完成 {done} 个步骤，共 {total} 个。",
    }
    plan_step_after(steps) {
        en: "after {steps}",
        zh: "在 {steps} 之后",
    }
    thread_plan(revision, plan) {
        en: "Here is the plan. Nothing starts until someone who may give me work replies with just `approve \
             {revision}`. Any other reply goes to the planner.\n\n{plan}",
        zh: "计划如下。在有权给我派活的人只回复 `批准 {revision}` 之前，不会开始任何工作。其他回复会转给规划者。\n\n{plan}",
    }
    thread_plan_approved() {
        en: "The plan is approved, and its steps have begun.",
        zh: "计划已获批准，各步骤已经开始。",
    }
    thread_plan_not_approved() {
        en: "That plan cannot be approved now. It has changed, or is waiting for the operator.",
        zh: "该计划现在无法批准。它已有变动，或正在等待管理员。",
    }
    thread_status_plan() {
        en: "The plan waits for approval.",
        zh: "计划正在等待批准。",
    }
    brief_plan() {
        en: "Plan this work, and change nothing. Read what you need, and end with superagent_plan. Each step goes to \
             a worker of its own, who gets the request, the titles of all steps and the reports of the earlier ones, \
             so its text must say all else that it needs. Make each step small enough to review, and able to pass the \
             check by itself. Use `after` only where a step needs another's work, since the others run side by side.",
        zh: "请为这项工作制定计划，不要做任何改动。阅读所需的内容，最后调用 superagent_plan。每个步骤会交给各自的 worker，它会得到原始请求、所有步骤的标题以及之前步骤的汇报，所以步骤的 text 必须写明它需要的其余一切。每个步骤都应小到便于审查，并能独立通过检查。只有当某个步骤需要另一个步骤的成果时才使用 `after`，因为其余步骤会并行执行。",
    }
    brief_plan_again() {
        en: "Somebody has written about your plan. To change it, end with superagent_plan, and list all the work that \
             is not done. Steps that are done stay, and `after` may name them. An unfinished step goes on if you \
             repeat it unchanged, and is stopped otherwise. To leave the plan as it is, report \"done\" with your \
             answer. Change nothing yourself.",
        zh: "有人就你的计划发来了消息。若要修改计划，请以 superagent_plan 结束，并列出所有尚未完成的工作。已完成的步骤会保留，`after` 可以引用它们。未完成的步骤如果原样列出就会继续，否则会被停止。若保持计划不变，请汇报 \"done\" 并给出你的答复。不要自己做任何改动。",
    }
    brief_plan_or_work() {
        en: "You have proposed a plan, and somebody has answered. End with superagent_plan again, or do the work \
             yourself if that is what they want.",
        zh: "你提出过一个计划，现在有人作了答复。请再次以 superagent_plan 结束；如果对方希望如此，也可以自己完成工作。",
    }
    brief_step() {
        en: "Your task is one step of this goal. Other workers do the other steps, so do only yours.",
        zh: "你的任务是这个目标中的一个步骤。其他步骤由别的 worker 完成，所以只做你自己的。",
    }
    brief_whole() {
        en: "All steps are in, and your clone now has them, with a commit for each. Mend only what keeps the whole \
             from being delivered, in new commits, and report \"done\".",
        zh: "所有步骤都已完成，你的克隆中现在包含它们，每个步骤一个提交。只需用新的提交修复妨碍整体交付的问题，然后汇报 \"done\"。",
    }
    goal_last_step() {
        en: "All steps are in, and `after` in your brief lists their reports and directories. Put their files \
             together into one answer to the request, in your own directory. Then report \"done\", with the files as \
             evidence.",
        zh: "所有步骤都已完成，简报中的 `after` 列出了它们的汇报和目录。请在你自己的目录中把它们的文件整合成对请求的一份完整答复，然后汇报 \"done\"，并把这些文件作为 evidence。",
    }
    part_title(title, project) {
        en: "{title} (in {project})",
        zh: "{title}（{project} 部分）",
    }
    part_task(goal, project, request) {
        en: "This is the part of the goal {goal} that lies in the project {project}. The goal's request follows, and \
             its other projects have results of their own.\n\n{request}",
        zh: "这是目标 {goal} 位于项目 {project} 中的部分。以下是该目标的请求，其他项目各有自己的成果。\n\n{request}",
    }
    goal_skipped_step(title) {
        en: "{title} (skipped)",
        zh: "{title}（已跳过）",
    }
    goal_not_atomic(parts) {
        en: "Its results in other projects land first, in this order: {parts}. That is not atomic: if one cannot \
             land, those before it stay landed.",
        zh: "它在其他项目中的成果会先按此顺序合入：{parts}。这不是原子操作：如果其中一个无法合入，排在它之前的仍保持已合入。",
    }
    to_change_plan() {
        en: "have a plan changed",
        zh: "要求修改计划",
    }
    plan_is_not_a_result(ticket) {
        en: "{ticket} has only a plan so far. Send it a message to have that changed, or cancel it.",
        zh: "{ticket} 目前只有计划。若要修改计划，请给它发消息；否则请取消它。",
    }
    reopen_instead(ticket) {
        en: "{ticket} has not finished, and a Ticket that continued it would lose what it is for. Reopen it instead.",
        zh: "{ticket} 尚未完成，延续它的工单会丢失它的用途。请改为重新打开它。",
    }
}
