//! How a Ticket stands to a goal: as the goal itself, or as one of the Tickets that work for it.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::records::goal::{Goal, PartOf};
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::{result, steps};

/// Whether the Ticket's worker may only plan. One that has proposed a plan unasked may still do the work instead.
pub fn is_planning(ticket: &Ticket) -> bool {
    ticket.state.goal.as_ref().is_some_and(|goal| !goal.is_gathered && (goal.is_asked || !goal.steps.is_empty()))
}

/// Whether the goal's steps have become the Ticket's own work.
pub fn is_whole(ticket: &Ticket) -> bool {
    let is_gathering = ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.gathers.is_some());
    !is_gathering && ticket.state.goal.as_ref().is_some_and(|goal| goal.is_gathered)
}

/// Whether its result lands on a goal's branch, or is one answer among a goal's.
pub fn is_step(ticket: &Ticket) -> bool {
    ticket.state.part_of.as_ref().is_some_and(|part| part.step.is_some())
}

/// Whether it has a goal's result in one of that goal's other projects.
pub fn is_part(ticket: &Ticket) -> bool {
    ticket.state.part_of.is_some() && !is_step(ticket)
}

pub fn is_skipped(ticket: &Ticket) -> bool {
    ticket.state.part_of.as_ref().is_some_and(|part| part.is_skipped)
}

/// Refuses what can be done only to a goal as a whole.
pub fn refuse_step(ticket: &Ticket) -> Result<(), Refusal> {
    match ticket.state.part_of.as_ref().filter(|_| is_step(ticket)) {
        Some(part) => Err(Refusal::new(Reason::PartOfGoal, why::step_belongs_to_goal(&ticket.id, &part.goal))),
        None => Ok(()),
    }
}

/// A Ticket that takes a step over, or works on its result, works for the same goal.
pub fn inherit_membership(draft: &mut Draft, ticket: &mut Ticket, predecessor: &Ticket) {
    let is_unfinished =
        if is_step(predecessor) { !result::has_landed(predecessor) } else { predecessor.status() != Status::Done };
    if let Some(part) = predecessor.state.part_of.as_ref().filter(|_| is_unfinished) {
        ticket.state.part_of =
            Some(Box::new(PartOf { goal: part.goal.clone(), step: part.step.clone(), ..PartOf::default() }));
        steps::wake_goal(draft, ticket);
    }
}

/// The goal of a Ticket that reopens this one. What is done stays, and the rest is planned again.
pub fn for_reopening(old: &Ticket) -> Option<Box<Goal>> {
    let mut goal = old.state.goal.clone()?;
    if result::has_landed(old) {
        return Some(Box::new(Goal { is_asked: true, ..Goal::default() }));
    }
    if !is_whole(old) {
        goal.steps.retain(|step| step.state.is_settled());
        goal.parts.clear();
        goal.proposed = None;
        goal.is_gathered = false;
    }
    Some(goal)
}

/// Whether the goal keeps its steps from spending anything.
pub fn is_stopped(goal: &Ticket) -> bool {
    goal.has(Hold::Paused) || goal.has(Hold::Budget)
}
