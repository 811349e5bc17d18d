//! With all steps in, a goal gets its one result, after a result of its own for each of its other projects.

use concierge_ports::records::checkout::{Checkout, Lineage, branch_of};
use concierge_ports::records::goal::{FiledStep, Goal, GoalBranch, StepState};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::goals::{plan, steps};
use crate::projects::project;
use crate::supervision::budget;
use crate::text;
use crate::ticket::machine::{self, Event};
use crate::ticket::{messages, test_markers};

/// The projects in which steps have landed. One that another's steps came after is earlier, unless that goes both ways.
pub fn projects(goal: &Goal) -> Vec<(String, GoalBranch)> {
    let steps_in =
        |project: &str| Vec::from_iter(goal.steps.iter().filter(|step| step.project.as_deref() == Some(project)));
    let changed =
        goal.branches.clone().into_iter().filter(|(name, _)| steps_in(name).iter().any(|step| step.has_commit));
    let (ordered, rest) = plan::in_order(changed.collect(), |(later, _), (earlier, _)| {
        let earlier_steps = steps_in(earlier);
        later != earlier
            && steps_in(later).iter().any(|step| earlier_steps.iter().any(|it| step.after.contains(&it.id)))
    });
    [ordered, rest].concat()
}

fn gathering_checkout(ticket: &Ticket, project: &str, branch: &GoalBranch) -> Checkout {
    Checkout {
        project: project.into(),
        branch: branch_of(&ticket.id),
        asked_base: branch.base.clone(),
        gathers: Some(branch.clone()),
        keeps_commits: true,
        ..Checkout::default()
    }
}

/// Files the Ticket that has the goal's result in one of its other projects. `request` is the goal's.
pub fn file_part(draft: &mut Draft, whole: &Ticket, request: &str, project: &str, branch: &GoalBranch) -> FiledStep {
    let locale = text::ticket_locale(whole);
    let title = why::part_title(&whole.title, project).words(locale);
    let mut part =
        steps::open_member(draft, whole, None, &title, &why::part_task(&whole.id, project, request).words(locale));
    project::assign(draft, &mut part, project.into());
    part.state.checkout = Some(gathering_checkout(&part, project, branch));
    part.state.review.is_asked = whole.state.review.is_asked;
    part.host = Some(branch.host.clone());
    draft.save(&mut part);
    FiledStep {
        id: project.into(),
        title,
        project: Some(project.into()),
        ticket: part.id,
        state: StepState::Queued,
        ..FiledStep::default()
    }
}

/// Makes the steps in that project the goal's own work. The results in `parts` land before it, each after the last.
pub fn gather(draft: &mut Draft, whole: &mut Ticket, project: &str, branch: &GoalBranch, parts: Vec<&mut Ticket>) {
    let mut builds_on = Vec::new();
    for part in parts.into_iter().filter(|part| part.state.landing.is_some()) {
        if let Some(checkout) = &mut part.state.checkout {
            checkout.builds_on.clone_from(&builds_on);
        }
        draft.save_quietly(part);
        builds_on.push(Lineage { ticket: part.id.clone(), commit: None });
    }
    if let Some(former) = whole.host.replace(branch.host.clone()).filter(|former| *former != branch.host) {
        budget::leave_host(whole, &former);
    }
    test_markers::presume_real(whole);
    // The planner has read every message so far, and only a later one needs a worker.
    whole.state.prompts.last_message = 0;
    whole.state.checkout = Some(Checkout { builds_on, ..gathering_checkout(whole, project, branch) });
    mark_gathered(draft, whole);
    machine::apply(draft, whole, Event::StepsGathered);
}

/// With no commits to gather, the goal's own worker puts the steps' files together.
pub fn start_last_step(draft: &mut Draft, whole: &mut Ticket) {
    let done = whole.state.goal.iter().flat_map(|goal| &goal.steps).filter(|step| step.state == StepState::Done);
    whole.state.after = done.map(|step| step.ticket.clone()).collect();
    // A planner's clone has had no `setup`.
    if let Some(checkout) = &mut whole.state.checkout {
        checkout.is_set_up = false;
    }
    mark_gathered(draft, whole);
    messages::tell(draft, whole, &why::goal_last_step());
}

fn mark_gathered(draft: &mut Draft, whole: &mut Ticket) {
    if let Some(goal) = &mut whole.state.goal {
        goal.is_gathered = true;
    }
    draft.log(LogKind::GoalGathered, &whole.id, Why::default());
}
