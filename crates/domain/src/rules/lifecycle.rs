//! The moves between a Ticket's statuses.

use std::time::Duration;

use concierge_ports::{Hold, HostId, Reason, Refusal, Status, StopManner, Ticket, TicketId, Watch, Write};

use super::brief::{self, Background};
use super::{dependency, notice, project, reply, watchdog, worker};
use crate::draft::Draft;
use crate::text;

/// Launch and model errors after which a Ticket is tried again.
const RETRIES: u32 = 2;

pub fn unknown(id: &TicketId) -> Refusal {
    Refusal::new(Reason::UnknownTicket, format!("no ticket \"{}\"", text::clip(id.as_str(), 80)))
}

pub fn require_open(ticket: &Ticket) -> Result<(), Refusal> {
    if ticket.status.is_open() {
        return Ok(());
    }
    let Ticket { id, status, .. } = ticket;
    let message = format!("ticket {id} is {status}; to build on its files, file a request with continues: \"{id}\"");
    Err(Refusal { ticket_status: Some(*status), ..Refusal::new(Reason::ClosedTicket, message) })
}

pub fn start(draft: &mut Draft, ticket: &mut Ticket, background: &Background) {
    let (host, limit) = (draft.settings.host.clone(), draft.settings.concurrency);
    draft.write(Write::TakeSlot { host, ticket: ticket.id.clone(), round: ticket.rounds + 1, limit });
    draft.log("ticket/started", &ticket.id, "");
    next_round(draft, ticket, background);
}

/// Briefs the worker of a Ticket that has its slot, unless a step on its project comes first.
pub fn next_round(draft: &mut Draft, ticket: &mut Ticket, background: &Background) {
    let brief = brief::compose(ticket, background);
    ticket.status = Status::Running;
    ticket.rounds += 1;
    ticket.started_at = Some(draft.now);
    ticket.host = Some(draft.settings.host.clone());
    ticket.state.directory = Some(background.directory.clone());
    ticket.session_id = Some(worker::session(&ticket.id));
    ticket.state.watch = Watch { probed_at: draft.now, active_at: draft.now, ..Watch::default() };
    if !project::take_next_step(draft, ticket) {
        worker::launch(draft, ticket, brief);
    }
    draft.save(ticket);
}

/// Adds the time since the last probe to a running Ticket's, and returns it. Sleep does not count.
pub fn clock_run(draft: &Draft, ticket: &mut Ticket) -> Option<Duration> {
    let state = &mut ticket.state;
    let awake = watchdog::awake_since_probe(draft.settings, &state.watch, draft.now);
    let awake = awake.filter(|_| ticket.status == Status::Running);
    state.spend.ran_for += awake.unwrap_or_default();
    state.watch.probed_at = draft.now;
    awake
}

/// Stops a running Ticket's turn and puts it back in the queue.
pub fn requeue(draft: &mut Draft, ticket: &mut Ticket, manner: StopManner) {
    if ticket.status == Status::Running {
        clock_run(draft, ticket);
        ticket.status = Status::Queued;
        worker::stop(draft, ticket, manner);
        draft.log("ticket/requeued", &ticket.id, "");
    }
    draft.save(ticket);
}

/// Ends the Ticket. The caller tells its Routers, and gives its Thread the result if it is done.
pub fn close(draft: &mut Draft, ticket: &mut Ticket, status: Status, failure: Option<String>, manner: StopManner) {
    draft.log(&format!("ticket/{status}"), &ticket.id, failure.as_deref().unwrap_or_default());
    clock_run(draft, ticket);
    ticket.status = status;
    ticket.failure = failure;
    ticket.ended_at = Some(draft.now);
    if ticket.holds.contains(&Hold::Publish) {
        draft.write(Write::VoidLane { host: worker::host(draft, ticket), lane: project::publish_lane(ticket) });
        draft.write(Write::ClearAlert(stuck_alert(&worker::host(draft, ticket), &project::publish_lane(ticket))));
    }
    dependency::wake_dependents(draft, ticket);
    ticket.holds.clear();
    ticket.wake_at = None;
    ticket.state.artefacts.clear();
    draft.write(Write::SetArtefactKeys { ticket: ticket.id.clone(), keys: Vec::new() });
    draft.write(Write::DropProgress(ticket.id.clone()));
    worker::stop(draft, ticket, manner);
    reply::unfinished(draft, ticket);
    draft.save(ticket);
}

/// Fails the Ticket for a reason of ours rather than the worker's.
pub fn fail(draft: &mut Draft, ticket: &mut Ticket, error: &str) {
    close(draft, ticket, Status::Failed, Some(text::clip(error, 600)), StopManner::AtOnce);
    notice::failed(draft, ticket, serde_json::json!({}));
}

/// Counts a launch or model error. Returns whether to try again; if not, the Ticket has failed.
pub fn survives_error(draft: &mut Draft, ticket: &mut Ticket, error: &str) -> bool {
    ticket.state.errors += 1;
    draft.log("worker/error", &ticket.id, error);
    if ticket.state.errors > RETRIES {
        fail(draft, ticket, &format!("{error} (tried {} times)", ticket.state.errors));
    }
    draft.save(ticket);
    ticket.status.is_open()
}

/// The alert that an effect in that lane keeps failing.
pub fn stuck_alert(host: &HostId, lane: &str) -> String {
    format!("stuck:{host}:{lane}")
}
