//! Which Tickets need the operator.

use concierge_ports::{Hold, Need, Status, Ticket};

pub fn need(ticket: &Ticket) -> Option<Need> {
    match ticket.status {
        Status::Failed => Some(Need::Failed),
        Status::Queued if ticket.holds.contains(&Hold::Answer) => Some(Need::Blocked),
        Status::Queued | Status::Running | Status::Done | Status::Cancelled => None,
    }
}
