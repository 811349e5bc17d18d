//! A goal's progress and its plan, as the terminal shows them.

use concierge_ports::inbound::views::goals::{GoalProgress, PlanView, StepView};
use concierge_ports::records::ids::TicketId;
use concierge_ports::why;

use super::output::{listed, section};

/// How far it is, and the one thing that it waits for.
pub fn progress(GoalProgress { done, total, waits_for, .. }: &GoalProgress) -> String {
    let count = (*total > 0).then(|| why::goal_progress(*done, *total).english());
    Vec::from_iter(count.into_iter().chain(waits_for.clone())).join(" ")
}

/// The line about an open goal that goes under a table.
pub fn note(id: &TicketId, goal: &GoalProgress) -> Option<String> {
    goal.waits_for.is_some().then(|| format!("Goal {id}: {}", progress(goal)))
}

fn step_lines(step: &StepView) -> Vec<String> {
    let ticket = step.ticket.as_ref().map(ToString::to_string);
    let after = (!step.after.is_empty()).then(|| format!("after {}", listed(&step.after)));
    let facts = [Some(step.state.to_string()), ticket, step.project.clone(), step.model.clone(), after];
    let heading = format!("{}: {} ({})", step.id, step.title, Vec::from_iter(facts.into_iter().flatten()).join("; "));
    let details = step.why.iter().chain(&step.text).flat_map(|text| text.lines()).map(|line| format!("    {line}"));
    [heading].into_iter().chain(details).collect()
}

pub fn plan(PlanView { revision, awaits_approval, summary, steps, dropped, parts }: &PlanView) -> String {
    let state = if *awaits_approval { ", which waits for approval" } else { "" };
    let list = |title: &str, steps: &[StepView]| section(title.into(), steps.iter().flat_map(step_lines));
    let order = listed(parts.iter().map(|part| &part.id));
    let sections = [
        section(format!("Plan, revision {revision}{state}"), summary.lines().map(Into::into)),
        list("Steps", steps),
        list("Approving it stops", dropped),
        list("Results in other projects", parts),
        (!parts.is_empty()).then(|| why::goal_not_atomic(order).english()),
    ];
    Vec::from_iter(sections.into_iter().flatten()).join("\n\n")
}
