//! Filing the Tickets that work for a goal.

use std::collections::BTreeSet;

use concierge_ports::records::goal::{FiledStep, Goal, GoalBranch, PartOf, PlanStep};
use concierge_ports::records::ticket::{Origin, Ticket};

use crate::change::draft::Draft;
use crate::projects::project;
use crate::reference::Reference;
use crate::ticket::filing::{self, Request};
use crate::ticket::{attached, goal, holds, model, outside, plan_view, test_markers};
use crate::work::after;

/// Opens a Ticket that works for the goal. `step` is unset if it gathers the steps of one project.
pub fn open_member(draft: &mut Draft, whole: &Ticket, step: Option<&str>, title: &str, text: &str) -> Ticket {
    // A title from outside is marked as such only on a Ticket of that origin.
    let origin = if whole.origin == Origin::Source { Origin::Source } else { Origin::Router };
    let request = Request {
        text,
        subject: Some(""),
        title: Some(title),
        origin,
        source_origin: whole.source_origin.clone(),
        filer: whole.state.filers.first(),
        reopens: None,
    };
    let mut member = filing::open(draft, &request);
    filing::forget_artefacts(draft, &mut member);
    test_markers::presume_real(&mut member);
    member.test |= whole.test;
    member.priority = whole.priority;
    member.state.filers.clone_from(&whole.state.filers);
    member.state.part_of =
        Some(Box::new(PartOf { goal: whole.id.clone(), step: step.map(Into::into), ..PartOf::default() }));
    member.state.spend.token_budget = whole.state.spend.token_budget;
    member.state.excused_from_pause = whole.state.excused_from_pause;
    if outside::is_outside(whole) {
        outside::mark(&mut member);
    }
    // Each step begins with the cheapest model, even if the planner has had to give way.
    if whole.state.is_model_chosen {
        model::choose(&mut member, Vec::from_iter(model::all(whole)).join(", "));
    }
    attached::inherit(&mut member, whole, true);
    let (own, of_goal) = (Reference::ticket(&member.id), Reference::ticket(&whole.id));
    draft.link(&own, &of_goal, "part-of");
    draft.link(&of_goal, &own, "step");
    if let Some(blob) = whole.spilled_intent() {
        draft.link(&own, &Reference::Blob(blob), "body");
    }
    if goal::is_stopped(whole) {
        holds::pause_with_goal(draft, &mut member);
    }
    member
}

/// Files a step of the goal, which has all that the step comes after already.
pub fn file(draft: &mut Draft, whole: &Ticket, goal: &Goal, step: &PlanStep) -> FiledStep {
    let mut ticket = open_member(draft, whole, Some(&step.id), &step.title, &step.text);
    if let Some(name) = step.model.clone() {
        model::choose(&mut ticket, name);
    }
    match step.project.as_ref().and_then(|name| goal.branches.get_key_value(name)) {
        Some((name, branch)) => put_on_branch(draft, &mut ticket, name, branch),
        // The goal's last step reads this one's directory.
        None => ticket.host.clone_from(&whole.host),
    }
    after::wait_for(draft, &mut ticket, all_before(goal, step).map(|earlier| earlier.ticket.clone()).collect());
    draft.save(&mut ticket);
    FiledStep {
        id: step.id.clone(),
        title: step.title.clone(),
        after: step.after.clone(),
        project: step.project.clone(),
        digest: plan_view::digest(step),
        ticket: ticket.id,
        ..FiledStep::default()
    }
}

fn put_on_branch(draft: &mut Draft, ticket: &mut Ticket, project: &str, branch: &GoalBranch) {
    project::assign(draft, ticket, project.into());
    ticket.host = Some(branch.host.clone());
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.asked_base = Some(branch.name.clone());
        checkout.goal_branch = Some(branch.clone());
    }
}

/// All that the step comes after, however indirectly, so that skipping one of them leaves the order of the others.
fn all_before<'a>(goal: &'a Goal, step: &PlanStep) -> impl Iterator<Item = &'a FiledStep> {
    let mut wanted = BTreeSet::from_iter(step.after.iter().cloned());
    for earlier in goal.steps.iter().rev() {
        if wanted.contains(&earlier.id) {
            wanted.extend(earlier.after.iter().cloned());
        }
    }
    goal.steps.iter().filter(move |earlier| wanted.contains(&earlier.id))
}
