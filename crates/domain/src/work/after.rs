//! A Ticket that comes after others.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::life::Blocker;
use concierge_ports::records::ticket::{Hold, Status, Ticket};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, result, steps};
use crate::projects::{base, lineage, project};
use crate::reference::Reference;
use crate::ticket::{goal, holds};

pub fn wait_for(draft: &mut Draft, ticket: &mut Ticket, earlier: Vec<TicketId>) {
    if !earlier.is_empty() {
        ticket.state.after = earlier;
        holds::put(draft, ticket, Blocker::Dependency);
        steps::recheck_dependencies(draft, &ticket.id);
    }
}

/// For a Ticket that nothing can build on: its state, and the action that would mend that.
fn dead_end(ticket: &Ticket) -> Option<(&'static str, &'static str)> {
    match ticket.status() {
        Status::Failed | Status::Cancelled => Some((ticket.status().into(), "reopen")),
        _ if result::landing_state(ticket) == Some(LandingState::Reverted) => Some(("reverted", "reopen")),
        _ if result::is_undone(ticket) => Some(("undone", "continue")),
        _ => (result::landing_state(ticket) == Some(LandingState::Discarded)).then_some(("discarded", "land")),
    }
}

/// Whether later Tickets may start. They wait for a result in the merge queue, so that they start from the base, unless
/// it is stuck there.
fn is_ready(ticket: &Ticket) -> bool {
    let is_landing = result::landing_state(ticket) == Some(LandingState::Landing) && ticket.needs.is_none();
    // A step starts from its goal's branch, never from a result that has yet to get there.
    let is_landing =
        is_landing || goal::is_step(ticket) && ticket.state.landing.is_some() && !result::has_landed(ticket);
    let is_being_revised = result::landing_state(ticket) == Some(LandingState::BeingRevised);
    ticket.status() == Status::Done && !is_landing && !is_being_revised && dead_end(ticket).is_none()
}

/// Lifts the Ticket's hold if all of `earlier` are ready, and reports any that never will be. In `earlier`, a reopened
/// Ticket is replaced by its successor.
pub fn reevaluate(draft: &mut Draft, ticket: &mut Ticket, earlier: &mut [Ticket]) {
    ticket.state.after = earlier.iter().map(|each| each.id.clone()).collect();
    for each in earlier.iter_mut().filter(|each| !is_ready(each)) {
        if !each.state.dependents.contains(&ticket.id) {
            each.state.dependents.push(ticket.id.clone());
            draft.save_quietly(each);
        }
    }
    let unfinished = earlier.iter().filter(|each| dead_end(each).is_some());
    let known = std::mem::replace(&mut ticket.state.stuck_on, unfinished.clone().map(|each| each.id.clone()).collect());
    for each in unfinished.filter(|each| !known.contains(&each.id)) {
        let id = &each.id;
        let (status, remedy) = dead_end(each).unwrap_or_default();
        let note = format!(
            "It comes after {id}, which is {status}. Ask the operator whether to {remedy} {id}, to resume {0} without it, \
             or to cancel {0}.",
            ticket.id
        );
        let body = NoticeBody::DependencyFailed { subject: (&*ticket).into(), after: id, note };
        notice::post(draft, ticket, &format!("after:{}:{id}", ticket.id), &body);
        draft.save(ticket);
    }
    if earlier.iter().all(is_ready) {
        for done in &*earlier {
            start_from(draft, ticket, done);
            lineage::build_on(ticket, done);
        }
        holds::lift(draft, ticket, Hold::Dependency);
    }
    draft.save_quietly(ticket);
}

/// Makes the Ticket build on a finished one. It starts from the first such branch with the same project and base,
/// unless it has a start already.
fn start_from(draft: &mut Draft, ticket: &mut Ticket, done: &Ticket) {
    draft.link(&Reference::ticket(&ticket.id), &Reference::ticket(&done.id), "after");
    if project::name(ticket).is_none_or(|name| project::name(done) == Some(name)) {
        ticket.host = ticket.host.take().or_else(|| done.host.clone());
    }
    let checkout = ticket.state.checkout.as_mut().filter(|checkout| project::name(done) == Some(&checkout.project));
    let Some((checkout, earlier)) = checkout.zip(done.state.checkout.as_ref()) else { return };
    // Those commits would otherwise land with this Ticket's, unapproved.
    ticket.state.review.is_asked |= earlier.is_held_by_review();
    let has_same_base = base::follow(checkout, earlier);
    match lineage::of(done) {
        Some(lineage) if checkout.from.is_none() && has_same_base => checkout.from = Some(lineage),
        Some(lineage) if checkout.from.as_ref() != Some(&lineage) => checkout.beside.push(lineage),
        Some(_) | None => {}
    }
}

/// Lets the Ticket go on without the earlier Tickets that did not get done.
pub fn waive(draft: &mut Draft, ticket: &mut Ticket) {
    let stuck_on = std::mem::take(&mut ticket.state.stuck_on);
    ticket.state.after.retain(|id| !stuck_on.contains(id));
    steps::recheck_dependencies(draft, &ticket.id);
    draft.save(ticket);
}
