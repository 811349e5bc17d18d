//! The end of a Ticket.

use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::store::change::Write;

use crate::change::draft::Draft;
use crate::change::{notice, outbox, prompts, reply, steps};
use crate::text;
use crate::ticket::run_time;

/// Launch and model errors after which a Ticket is tried again.
const RETRIES: u32 = 2;

/// Ends the Ticket. The caller tells its Routers, and gives its Thread the result if it is done.
pub fn close(draft: &mut Draft, ticket: &mut Ticket, status: Status, failure: Option<String>, manner: StopManner) {
    draft.log(&format!("ticket/{status}"), &ticket.id, failure.as_deref().unwrap_or_default());
    run_time::clock_run(draft, ticket);
    ticket.status = status;
    ticket.failure = failure;
    ticket.ended_at = Some(draft.now);
    if ticket.holds.contains(&Hold::Publish) {
        draft.write(Write::VoidLane { host: prompts::host(draft, ticket), lane: steps::publish_lane(ticket) });
        draft
            .write(Write::ClearAlert(outbox::stuck_alert(&prompts::host(draft, ticket), &steps::publish_lane(ticket))));
    }
    steps::wake_dependents(draft, ticket);
    ticket.holds.clear();
    ticket.wake_at = None;
    ticket.state.artefacts.clear();
    draft.write(Write::SetArtefactKeys { ticket: ticket.id.clone(), keys: Vec::new() });
    draft.write(Write::DropProgress(ticket.id.clone()));
    prompts::stop(draft, ticket, manner);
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
