//! Cancelling, pausing, resuming and dismissing. Each returns what it did, in a sentence.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::incident::Service;
use concierge_ports::records::installation::Installation;
use concierge_ports::records::life::Blocker;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::outages::{incident, waiting};
use crate::projects::ci_hold;
use crate::review::decision;
use crate::supervision::budget;
use crate::text;
use crate::ticket::allowance::GlobalState;
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::machine::Event;
use crate::ticket::{holds, machine, model, not_before, state};
use crate::work::after;

/// Cancels the Ticket. The Router `by` learns of that from its call, and any other filer from a notice.
pub fn cancel(
    draft: &mut Draft,
    ticket: &mut Ticket,
    reason: Option<&str>,
    by: Option<&RouterId>,
) -> Result<String, Refusal> {
    if ticket.status() != Status::Cancelled {
        machine::require_open(ticket)?;
        let reason = reason.map(|reason| text::summarize(reason, 300)).filter(|reason| !reason.is_empty());
        ending::end(draft, ticket, TicketEnding::Cancelled { by, reason: reason.map(Why::Quote) });
    }
    Ok(format!("{} is cancelled.", ticket.id))
}

pub fn pause(draft: &mut Draft, ticket: &mut Ticket) -> Result<String, Refusal> {
    machine::require_open(ticket)?;
    holds::put(draft, ticket, Blocker::Paused);
    Ok(format!("{} is paused.", ticket.id))
}

pub fn resume(
    draft: &mut Draft,
    ticket: &mut Ticket,
    global: &mut GlobalState,
    is_attended: bool,
) -> Result<String, Refusal> {
    machine::require_open(ticket)?;
    // Whoever resumes a Ticket that is paused as well means the pause.
    let is_stopped = [Hold::Budget, Hold::Paused, Hold::Stale].iter().any(|hold| ticket.has(*hold));
    if ticket.has(Hold::NotBefore) && !is_stopped && ticket.state.stuck_on.is_empty() {
        holds::require_operator(is_attended, &why::to_start_early())?;
        not_before::end(draft, ticket);
    }
    if ticket.has(Hold::HourlyLimit) && !is_stopped {
        holds::require_operator(is_attended, &why::to_pass_hourly_limit())?;
        holds::lift(draft, ticket, Hold::HourlyLimit);
    }
    if ticket.has(Hold::Budget) {
        holds::require_operator(is_attended, &why::to_grant_budget())?;
        budget::grant_again(draft, ticket, global);
    }
    if ticket.has(Hold::Paused) {
        holds::require_operator(is_attended, &why::to_resume())?;
        ticket.state.excused_from_pause = global.installation.state.paused_at;
    }
    if !ticket.state.stuck_on.is_empty() {
        holds::require_operator(is_attended, &why::to_waive_dependency())?;
        after::waive(draft, ticket);
    }
    if ticket.has(Hold::RedBase) {
        holds::require_operator(is_attended, &why::to_recheck_base())?;
        // The operator may have mended something outside the repository, such as a service that the tests need.
        machine::apply(draft, ticket, Event::Recheck { force: true });
    }
    if ticket.has(Hold::Review) {
        holds::require_operator(is_attended, &why::to_review_again())?;
        machine::apply(draft, ticket, Event::ReviewAgain);
    }
    // A trial may be refused where the work is not, so the operator can have the work itself tried.
    if is_attended {
        waiting::release(draft, ticket);
    }
    for hold in [Hold::Budget, Hold::Paused, Hold::Stale] {
        holds::lift(draft, ticket, hold);
    }
    Ok(match ticket.holds().first() {
        None if ticket.life.submission().is_some() => format!("{} goes to a reviewer.", ticket.id),
        None => format!("{} goes on.", ticket.id),
        Some(Hold::Answer) => format!("{} still waits for an answer; send it one.", ticket.id),
        Some(Hold::Dependency) => format!("{} starts once the tickets that it still comes after are done.", ticket.id),
        Some(Hold::Steps) => format!("{} goes on with its steps.", ticket.id),
        Some(Hold::Plan) => format!("The plan of {} still waits for approval.", ticket.id),
        Some(Hold::Check) => format!("{} is checked again.", ticket.id),
        Some(Hold::NotBefore) if let Some(time) = state::awaited_time(ticket) => {
            format!("{} still waits until {time}. Resume it again to start it now.", ticket.id)
        }
        Some(hold) => format!("{} is still held: {hold}.", ticket.id),
    })
}

/// Accepts a change to CI definitions or unapproved work. Only the first is accepted by naming a commit, so one
/// decision never lifts the other hold.
pub fn accept(
    draft: &mut Draft,
    ticket: &mut Ticket,
    commit: Option<&str>,
    is_attended: bool,
) -> Result<String, Refusal> {
    machine::require_open(ticket)?;
    if commit.is_some() || ticket.has(Hold::CiChange) {
        ci_hold::accept(draft, ticket, commit, is_attended)
    } else {
        decision::accept(draft, ticket, is_attended)
    }
}

/// Changes the Ticket's model. A Session takes its model when it is loaded, so a running worker is stopped and briefed
/// again.
pub fn change_model(draft: &mut Draft, ticket: &mut Ticket, name: &str) -> Result<String, Refusal> {
    machine::require_open(ticket)?;
    let is_other = ticket.state.model.as_deref() != model::names(name).next();
    model::choose(ticket, name.into());
    if is_other {
        draft.log(LogKind::TicketModel, &ticket.id, Why::quote(name));
        if ticket.life.is_working() {
            machine::apply(draft, ticket, Event::Requeued(StopManner::AtOnce));
        }
        if ticket.life.wait().is_some_and(|wait| matches!(wait.service, Service::Model(_))) {
            waiting::release(draft, ticket);
        }
    }
    draft.save(ticket);
    Ok(format!("{} works with {name}.", ticket.id))
}

pub fn pause_all(draft: &mut Draft, installation: &mut Installation, open: &mut [Ticket]) -> String {
    installation.state.paused_at = Some(draft.now);
    draft.save_installation(installation);
    for ticket in &mut *open {
        holds::put(draft, ticket, Blocker::Paused);
    }
    format!("All work is paused: {} open, and any that is filed until you resume.", open.len())
}

pub fn resume_all(
    draft: &mut Draft,
    installation: &mut Installation,
    open: &mut [Ticket],
    is_attended: bool,
) -> Result<String, Refusal> {
    if installation.state.paused_at.take().is_some() || open.iter().any(|ticket| ticket.has(Hold::Paused)) {
        holds::require_operator(is_attended, &why::to_resume())?;
    }
    let mut resumed = 0;
    for ticket in open {
        let lifted = [Hold::Paused, Hold::Stale].map(|hold| holds::lift(draft, ticket, hold));
        resumed += usize::from(lifted.contains(&true));
    }
    let trial = if incident::probe_now(draft, installation) {
        " Each provider and remote that was not answering is tried now."
    } else {
        ""
    };
    draft.save_installation(installation);
    Ok(format!("Resumed: {resumed}.{trial}"))
}

pub fn dismiss(draft: &mut Draft, ticket: &mut Ticket) -> Result<String, Refusal> {
    if ticket.status() != Status::Failed {
        let message = why::not_a_failure(&ticket.id, ticket.status().why());
        return Err(Refusal { ticket_status: Some(ticket.status()), ..Refusal::new(Reason::NotFailed, message) });
    }
    if !std::mem::replace(&mut ticket.state.dismissed, true) {
        draft.log(LogKind::TicketDismissed, &ticket.id, Why::default());
        draft.save_quietly(ticket);
    }
    Ok(format!("{} is off the attention list.", ticket.id))
}
