//! The lost-worker procedure: (a) ask for a report, (b) a period later send a message, (c) reopen.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::outbound::sessions::{Observation, Presence};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::watch::Rescue;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, prompts};
use crate::ticket::machine;

pub const AFTER_ASKING: &str = "The worker was asked to report. End your turn: if it stays silent for a watchdog \
    period, a notice tells you the next step.";
const SEND_NOW: &str = "The worker has not reported. Step (b): call superagent_send and ask it to report.";
const REOPEN_NOW: &str = "The worker has had its chance and is still silent. Step (c): call superagent_reopen.";

/// Step (a) of the procedure: asks the worker for a report.
pub fn ask(draft: &mut Draft, ticket: &mut Ticket) -> Result<(), Refusal> {
    machine::require_open(ticket)?;
    if ticket.status() != Status::Running {
        let holds: Vec<&str> = ticket.holds().into_iter().map(Into::into).collect();
        let waits_for = if holds.is_empty() { why::free_slot() } else { why::its_holds(holds.join(", ")) };
        let message = why::no_running_worker(&ticket.id, waits_for);
        return Err(Refusal { ticket_status: Some(ticket.status()), ..Refusal::new(Reason::NoWorker, message) });
    }
    if ticket.life.submission().is_some() {
        let message = why::worker_in_review(&ticket.id);
        return Err(Refusal { ticket_status: Some(ticket.status()), ..Refusal::new(Reason::NoWorker, message) });
    }
    ticket.state.watch.rescue.get_or_insert(Rescue::Asked { at: draft.now, told: false });
    ticket.nudged_at = Some(draft.now);
    draft.log(LogKind::WorkerStatusRequested, &ticket.id, Why::default());
    prompts::steer_must_read(draft, ticket, &why::status_requested());
    Ok(())
}

/// Counts a message to the worker as step (b), if that step is due.
pub fn sent(draft: &Draft, ticket: &mut Ticket) {
    if let Some(Rescue::Asked { at, .. }) = ticket.state.watch.rescue
        && draft.now.since(at) >= draft.settings.watchdog_interval
    {
        ticket.state.watch.rescue = Some(Rescue::Sent { free_since: Some(draft.now), told: false });
    }
}

/// Whether the worker has had time to answer. `seen` is unset while a prompt is undelivered, or if the worker cannot be
/// observed.
fn has_had_time_to_answer(draft: &Draft, free_since: Option<Timestamp>, seen: Option<&Observation>) -> bool {
    let has_waited = free_since.is_some_and(|since| draft.now.since(since) >= draft.settings.watchdog_interval);
    seen.is_some_and(|seen| seen.presence != Presence::Busy || (has_waited && seen.activity.call.is_none()))
}

/// Whether an open Ticket may be reopened.
pub fn require_complete(draft: &Draft, ticket: &Ticket, seen: Option<&Observation>) -> Result<(), Refusal> {
    let (step, message) = match ticket.state.watch.rescue.filter(|_| ticket.status() == Status::Running) {
        None => ("a", why::ask_status_first()),
        Some(Rescue::Asked { .. }) => ("b", why::send_message_first()),
        Some(Rescue::Sent { free_since, .. }) if has_had_time_to_answer(draft, free_since, seen) => return Ok(()),
        Some(Rescue::Sent { .. }) => ("wait", why::wait_for_worker()),
    };
    Err(Refusal { step: Some(step), ..Refusal::new(Reason::ProcedureIncomplete, message) })
}

/// A Router has no clock, so it is told when its next step is due. Returns when to look again.
pub fn remind(draft: &mut Draft, ticket: &mut Ticket, seen: &Observation) -> Option<Timestamp> {
    let period = draft.settings.watchdog_interval;
    let before = ticket.state.watch.rescue?;
    let (after, next) = match before {
        Rescue::Asked { at, told: false } if draft.now < at + period => (before, Some(at + period)),
        Rescue::Asked { at, told: false } => {
            announce(draft, ticket, "b", SEND_NOW);
            (Rescue::Asked { at, told: true }, None)
        }
        Rescue::Sent { free_since, told: false } if has_had_time_to_answer(draft, free_since, Some(seen)) => {
            announce(draft, ticket, "c", REOPEN_NOW);
            (Rescue::Sent { free_since, told: true }, None)
        }
        Rescue::Sent { free_since, told: false } => {
            let free_since = seen.activity.call.is_none().then(|| free_since.unwrap_or(draft.now));
            (Rescue::Sent { free_since, told: false }, free_since.map(|since| since + period))
        }
        Rescue::Asked { told: true, .. } | Rescue::Sent { told: true, .. } => (before, None),
    };
    if after != before {
        ticket.state.watch.rescue = Some(after);
        draft.save_quietly(ticket);
    }
    next
}

fn announce(draft: &mut Draft, ticket: &Ticket, step: &str, note: &str) {
    let body = NoticeBody::LostWorker { ticket_id: &ticket.id, step, note };
    notice::post(draft, ticket, &format!("rescue:{}:{}", ticket.id, ticket.revision), &body);
}
