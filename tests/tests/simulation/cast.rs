//! The Routers, the workers and the Sources of every seed.

use concierge_ports::outbound::sessions::{REVIEWER_PREFIX, SUCCESSOR_PREFIX, WORKER_PREFIX};
use concierge_ports::records::ids::{SessionId, TicketId};
use concierge_ports::records::ticket::Ticket;
use concierge_tests::worker_session;

pub const ROUTERS: [&str; 2] = ["router", "second"];
pub const CHAT: &str = "team";
pub const FEED: &str = "hub";

/// That of the worker with the Ticket's present model.
pub fn session_of(ticket: &Ticket) -> SessionId {
    worker_session(&ticket.id, ticket.state.earlier_models.len())
}

/// Unset unless the Session is a worker's.
pub fn ticket_of(session: &SessionId) -> Option<TicketId> {
    let id = match session.as_str().strip_prefix(SUCCESSOR_PREFIX) {
        Some(rest) => rest.rsplit_once('-')?.0,
        None if session.as_str().starts_with(REVIEWER_PREFIX) => return None,
        None => session.as_str().strip_prefix(WORKER_PREFIX)?,
    };
    Some(id.into())
}
