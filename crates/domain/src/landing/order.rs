//! The operator's `land` and `discard`. Each returns what it did, in a sentence.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::{Landing, LandingState, ResultState};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::{Origin, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::result;
use crate::landing::{record, resolver};
use crate::projects::{ci_hold, offer};
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::goal;

fn refusal(ticket: &Ticket, reason: Reason, message: Why) -> Refusal {
    Refusal { ticket_status: Some(ticket.status()), ..Refusal::new(reason, message) }
}

/// A result from before there was a queue gets its record now.
fn landing_of(draft: &Draft, ticket: &mut Ticket) -> Result<Landing, Refusal> {
    if ticket.state.landing.is_none() {
        let fresh = offer::of(draft, ticket).map(|offer| {
            Landing::new(ResultState::Waiting { why: None, is_stuck: false }, Timestamp::default(), offer)
        });
        ticket.state.landing = fresh.map(Into::into);
    }
    ticket.state.landing.as_deref().cloned().ok_or_else(|| {
        let why = match &ticket.state.checkout {
            None => why::on_no_project(),
            Some(checkout) if checkout.theirs.is_some() => why::on_foreign_pull_request(),
            Some(checkout) if checkout.is_all_collected => why::changed_nothing(),
            Some(_) => why::no_checked_commit(ticket.status().why()),
        };
        refusal(ticket, Reason::NoResult, why::no_result_to_land(&ticket.id, why))
    })
}

/// `worker` is the Ticket that has the result for the queue.
pub fn land(
    draft: &mut Draft,
    ticket: &mut Ticket,
    worker: Option<&mut Ticket>,
    through: Option<&RouterId>,
) -> Result<String, Refusal> {
    let id = ticket.id.clone();
    if ticket.is_open() && ticket.state.checkout.is_some() {
        (ticket.state.lands_when_done, ticket.state.is_given_up) = (true, false);
        draft.log(LogKind::LandingWhenDone, &id, Why::default());
        draft.save(ticket);
        let revised = ticket
            .state
            .revises
            .as_ref()
            .map(|revises| format!("The result of {} is being revised by {id}. ", revises.ticket))
            .unwrap_or_default();
        return Ok(format!(
            "{revised}{id} is not done yet. It enters the merge queue when it is, unless it changes a protected file or its \
             review holds it back."
        ));
    }
    let (landing, base) = (landing_of(draft, ticket)?, record::base_name(ticket).to_owned());
    if result::is_undone(ticket) {
        return Err(refusal(ticket, Reason::NoResult, why::no_result_to_land(&id, why::changed_nothing())));
    }
    match (landing.code(), worker) {
        (LandingState::Landed, _) => return Ok(format!("{id} has landed on {base} already.")),
        (LandingState::Reverted, _) => return Err(refusal(ticket, Reason::Reverted, why::result_was_reverted(&id))),
        (LandingState::BeingRevised | LandingState::Revised, _) => {
            let message = why::revision_has_failed(&id, landing.reviser().cloned().unwrap_or_default());
            return Err(refusal(ticket, Reason::BeingRevised, message));
        }
        (LandingState::Landing, Some(worker)) if resolver::has_given_up(worker) => {
            resolver::call_off(draft, worker, through, why::queued_again());
            record::enqueue(draft, ticket, through);
        }
        (LandingState::Landing, _) => record::edit_entry(draft, ticket, |entry| {
            // It is tried at once, and only that can show whether its obstacle still stands.
            if entry.delay.take().is_some() && entry.behind.is_none() && !entry.is_moving {
                (entry.why, entry.is_stuck) = (None, false);
            }
            (entry.is_ordered, entry.brought_by, entry.red_base) = (true, None, None);
            entry.ordered_through = through.cloned().or(entry.ordered_through.take());
        }),
        (LandingState::Waiting | LandingState::Discarded, _) => {
            ci_hold::accept_shown(ticket);
            record::enqueue(draft, ticket, through);
        }
    }
    Ok(format!("{id} is in the merge queue for {base}. It has not landed yet; the Router is told when it has."))
}

/// For a `land` on a result that somebody outside is having revised. The operator has not asked for those changes, so
/// their word counts only for the result as it is.
pub fn land_unless_revised(draft: &mut Draft, reviser: &mut Ticket) -> Option<String> {
    let is_outside = reviser.is_open() && reviser.origin == Origin::Source;
    let revises = reviser.state.revises.as_mut().filter(|_| is_outside)?;
    (revises.was, revises.was_ordered) = (LandingState::Landing, true);
    let message = format!(
        "{} is working on the result of {}, at somebody else's request. What it adds needs a `land` of its own.",
        reviser.id, revises.ticket
    );
    reviser.state.is_given_up = false;
    draft.save(reviser);
    Some(message)
}

/// Refuses while the base is being moved to the result.
pub fn require_still(ticket: &Ticket) -> Result<(), Refusal> {
    if record::is_left_to_forge(ticket) {
        return Err(refusal(ticket, Reason::BeingLanded, why::dequeue_first(&ticket.id)));
    }
    if record::is_moving(ticket) {
        return Err(refusal(ticket, Reason::BeingLanded, why::being_landed(record::base_name(ticket), &ticket.id)));
    }
    Ok(())
}

/// `land --onto`. The result is out of the queue afterwards, so nothing that was made for the old base is used.
pub fn retarget(
    draft: &mut Draft,
    ticket: &mut Ticket,
    worker: Option<&mut Ticket>,
    branch: &str,
) -> Result<(), Refusal> {
    goal::refuse_step(ticket)?;
    let states = [LandingState::Waiting, LandingState::Landing, LandingState::Discarded];
    if !states.iter().any(|state| record::is_in(ticket, *state)) || record::has_pull_request(ticket) {
        return Err(refusal(ticket, Reason::NoResult, why::onto_needs_result()));
    }
    require_still(ticket)?;
    if let Some(worker) = worker {
        resolver::call_off(draft, worker, None, why::queued_again());
    }
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.asked_base = Some(branch.into());
    }
    record::move_to(draft, ticket, branch);
    record::enter(draft, ticket, ResultState::Waiting { why: None, is_stuck: false });
    Ok(())
}

/// Queues a result that a later one builds on. Returns what the operator is told of it.
pub fn bring_along(draft: &mut Draft, earlier: &mut Ticket, later: &TicketId, through: Option<&RouterId>) -> String {
    let id = earlier.id.clone();
    if record::is_in(earlier, LandingState::BeingRevised) {
        return format!(" It builds on {id}, which is being revised, and lands only after that revision has.");
    }
    let was = if record::is_in(earlier, LandingState::Discarded) { ", which was discarded" } else { "" };
    if !record::is_in(earlier, LandingState::Landing) {
        record::enqueue(draft, earlier, through);
        record::edit_entry(draft, earlier, |entry| entry.brought_by = Some(later.clone()));
    }
    format!(" It brings along {id}{was}. That lands first, as a commit of its own.")
}

pub fn discard(
    draft: &mut Draft,
    ticket: &mut Ticket,
    worker: Option<&mut Ticket>,
    through: Option<&RouterId>,
    reason: Option<&str>,
) -> Result<String, Refusal> {
    let reason = record::storable(draft, &Why::quote(reason.unwrap_or_default()));
    if let Some(checkout) = ticket.state.checkout.as_ref().filter(|_| ticket.is_open()) {
        let adds_to_pull_request = checkout.pull_request.is_some() || checkout.theirs.is_some();
        (ticket.state.lands_when_done, ticket.state.is_given_up) = (false, true);
        if adds_to_pull_request {
            let reason = Some(reason).filter(|reason| !reason.is_empty());
            ending::end(draft, ticket, TicketEnding::Cancelled { by: through, reason });
            return Ok(format!(
                "{} is cancelled, since its commits would go to a pull request that is open.",
                ticket.id
            ));
        }
        draft.log(LogKind::LandingDiscarded, &ticket.id, reason);
        draft.save(ticket);
        return Ok(format!("{} will not land. Its worker goes on; cancel it to stop the work too.", ticket.id));
    }
    let (landing, id, base) = (landing_of(draft, ticket)?, ticket.id.clone(), record::base_name(ticket));
    if landing.code() == LandingState::Reverted {
        return Err(refusal(ticket, Reason::Reverted, why::result_was_reverted(&id)));
    }
    if landing.code() == LandingState::Landed {
        let message = why::already_landed(&id, base);
        return Err(refusal(ticket, Reason::AlreadyLanded, message));
    }
    require_still(ticket)?;
    if landing.code() != LandingState::Discarded {
        if let Some(worker) = worker {
            resolver::call_off(draft, worker, through, why::result_discarded(&id));
        }
        record::discard(draft, ticket, &reason);
    }
    let kept = if record::has_pull_request(ticket) { "Its pull request stays open" } else { "Its branch stays" };
    Ok(format!("The result of {id} is discarded. {kept}."))
}

/// The operator has typed in the Session of its closed Ticket. No model reads that, and it may have been "stop".
pub fn interrupt(draft: &mut Draft, ticket: &mut Ticket, worker: Option<&mut Ticket>) {
    if record::entry(ticket).is_some_and(|entry| !entry.is_moving) {
        resolver::leave_queue(draft, ticket, worker, &why::typed_after_end(), true);
    }
}
