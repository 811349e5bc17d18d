//! A goal's plan and progress, for every reader.

use concierge_ports::inbound::views::goals::{GoalProgress, PlanView, StepView};
use concierge_ports::records::goal::{FiledStep, Goal, Plan, PlanStep, StepState};
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::why::{self, Why};
use serde_json::json;

use crate::text;

pub fn digest(step: &PlanStep) -> String {
    text::digest(&json!(step).to_string())
}

/// The filed steps that go on under a new plan: those that are done, and those that it repeats with all that they
/// wait for.
pub fn kept<'a>(goal: &'a Goal, plan: &Plan) -> Vec<&'a FiledStep> {
    let mut kept: Vec<&FiledStep> = Vec::new();
    for filed in &goal.steps {
        let is_repeated = plan.steps.iter().any(|step| digest(step) == filed.digest);
        let is_replaced = |id: &String| {
            plan.steps.iter().any(|step| step.id == *id && kept.iter().all(|it| it.digest != digest(step)))
        };
        let is_alive = !matches!(filed.state, StepState::Failed | StepState::Skipped);
        if filed.state == StepState::Done || is_repeated && is_alive && !filed.after.iter().any(is_replaced) {
            kept.push(filed);
        }
    }
    kept
}

/// The step that a goal names as what it waits for.
fn awaited_step(goal: &Goal) -> Option<&FiledStep> {
    goal.members().filter(|member| !member.state.is_settled()).min_by_key(|member| member.state)
}

fn waits_for<'a>(ticket: &Ticket, goal: &'a Goal) -> (Why, Option<&'a FiledStep>) {
    let own = match () {
        () if ticket.has(Hold::Budget) => why::goal_is_over_budget(),
        () if ticket.has(Hold::Paused) => why::goal_is_paused(),
        () if ticket.has(Hold::Plan) => why::goal_waits_for_approval(),
        () if ticket.has(Hold::Steps)
            && let Some(step) = awaited_step(goal) =>
        {
            return (of_step(step), Some(step));
        }
        () if ticket.has(Hold::Steps) || goal.is_gathered => why::goal_is_gathering(),
        () if ticket.has(Hold::Answer) => why::goal_waits_for_answer(),
        () => why::goal_waits_for_plan(),
    };
    (own, None)
}

fn of_step(step: &FiledStep) -> Why {
    let name = format!("{} ({})", step.id, step.ticket);
    let what = match step.state {
        StepState::Failed => why::goal_step_failed(name),
        StepState::NeedsOperator => why::goal_step_needs_you(name),
        StepState::Working => why::goal_step_works(name),
        StepState::Landing => why::goal_step_lands(name),
        StepState::Held => why::goal_step_held(name),
        StepState::Queued | StepState::Waiting | StepState::Proposed | StepState::Done | StepState::Skipped => {
            why::goal_step_queued(name)
        }
    };
    step.why.iter().cloned().fold(what, why::two_sentences)
}

pub fn progress(ticket: &Ticket, words: &dyn Fn(&Why) -> String) -> Option<GoalProgress> {
    let goal = ticket.state.goal.as_ref()?;
    let (why, step) = waits_for(ticket, goal);
    let proposed = goal.proposed.as_ref().filter(|_| goal.steps.is_empty());
    Some(GoalProgress {
        revision: goal.revision,
        done: goal.steps.iter().filter(|step| step.state.is_settled()).count(),
        total: proposed.map_or(goal.steps.len(), |plan| plan.steps.len()),
        waits_for: ticket.is_open().then(|| words(&why)),
        step: step.map(|step| step.ticket.clone()),
    })
}

pub fn plan(ticket: &Ticket, words: &dyn Fn(&Why) -> String) -> Option<PlanView> {
    let goal = ticket.state.goal.as_ref().filter(|goal| goal.revision > 0)?;
    let quoted = |text: &String| words(&Why::quote(text));
    let filed = |step: &FiledStep| StepView {
        id: step.id.clone(),
        title: quoted(&step.title),
        text: None,
        after: step.after.clone(),
        project: step.project.clone(),
        model: None,
        state: step.state,
        ticket: Some(step.ticket.clone()),
        why: step.why.as_ref().map(words),
    };
    let mut view = PlanView {
        revision: goal.revision,
        awaits_approval: ticket.has(Hold::Plan),
        summary: quoted(&goal.summary),
        steps: goal.steps.iter().map(filed).collect(),
        dropped: Vec::new(),
        parts: goal.parts.iter().map(filed).collect(),
    };
    let Some(plan) = &goal.proposed else { return Some(view) };
    let kept = kept(goal, plan);
    let proposed = |step: &PlanStep| {
        let going_on = kept.iter().find(|it| it.digest == digest(step));
        StepView {
            id: step.id.clone(),
            title: quoted(&step.title),
            text: Some(quoted(&step.text)),
            after: step.after.clone(),
            project: step.project.clone(),
            model: step.model.clone(),
            state: going_on.map_or(StepState::Proposed, |it| it.state),
            ticket: going_on.map(|it| it.ticket.clone()),
            why: None,
        }
    };
    let done = kept.iter().copied().filter(|it| plan.steps.iter().all(|step| step.id != it.id));
    view.summary = quoted(&plan.summary);
    view.steps = done.map(filed).chain(plan.steps.iter().map(proposed)).collect();
    view.dropped = goal.steps.iter().filter(|it| !it.state.is_settled() && !kept.contains(it)).map(filed).collect();
    Some(view)
}
