//! The moves between a Ticket's statuses.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::watch::Watch;
use concierge_ports::store::change::Write;

use crate::change::draft::Draft;
use crate::change::{prompts, steps};
use crate::text;
use crate::ticket::brief::{self, Background};
use crate::ticket::run_time;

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
    draft.log(LogKind::TicketStarted, &ticket.id, "");
    next_round(draft, ticket, background);
}

/// Briefs the worker of a Ticket that has its slot, unless a step on its project or a review comes first.
pub fn next_round(draft: &mut Draft, ticket: &mut Ticket, background: &Background) {
    let brief = brief::compose(ticket, background);
    ticket.status = Status::Running;
    ticket.rounds += 1;
    ticket.started_at = Some(draft.now);
    ticket.host = Some(draft.settings.host.clone());
    ticket.state.directory = Some(background.directory.clone());
    ticket.session_id = Some(prompts::session(&ticket.id));
    let review = &mut ticket.state.review;
    review.in_round = review.submission.as_ref().map(|_| review.reviewers);
    ticket.state.watch = Watch { probed_at: draft.now, active_at: draft.now, ..Watch::default() };
    if !steps::take_next_step(draft, ticket) {
        prompts::launch(draft, ticket, brief);
    }
    draft.save(ticket);
}

/// Stops a running Ticket's turn and puts it back in the queue.
pub fn requeue(draft: &mut Draft, ticket: &mut Ticket, manner: StopManner) {
    if ticket.status == Status::Running {
        run_time::clock_run(draft, ticket);
        ticket.status = Status::Queued;
        prompts::stop(draft, ticket, manner);
        draft.log(LogKind::TicketRequeued, &ticket.id, "");
    }
    draft.save(ticket);
}
