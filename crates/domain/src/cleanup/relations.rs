//! Which other Tickets belong to a Ticket's work, and which it needs.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;

use crate::ticket::outside;

/// The Tickets that have had a part in the same work: earlier attempts, revisions, workers for the merge queue, and a
/// goal's steps and parts.
pub fn contributors(ticket: &Ticket) -> Vec<TicketId> {
    let state = &ticket.state;
    let mut ids = Vec::from_iter(ticket.reopened_from.clone());
    if let Some(landing) = &state.landing {
        ids.extend(landing.revisions().map(|revision| revision.ticket.clone()));
        ids.extend_from_slice(&landing.workers);
    }
    if let Some(revises) = &state.revises {
        ids.extend(revises.revisions.iter().map(|revision| revision.ticket.clone()));
        ids.extend_from_slice(&revises.workers);
    }
    if let Some(goal) = &state.goal {
        ids.extend(goal.members().map(|member| member.ticket.clone()));
        ids.extend(goal.spenders.iter().cloned());
    }
    ids.retain(|id| *id != ticket.id);
    ids
}

/// The other Tickets whose directories, commits or logs it may read while it is open, or its result has not landed.
pub fn needs(ticket: &Ticket) -> Vec<TicketId> {
    let results = ticket.state.checkout.iter().flat_map(|checkout| &checkout.builds_on);
    let mut ids = contributors(ticket);
    ids.extend(outside::builds_on(ticket).cloned());
    ids.extend(results.map(|result| result.ticket.clone()));
    ids.extend(log_keeper(ticket).cloned());
    ids.retain(|id| *id != ticket.id);
    ids
}

/// The Ticket beside whose clone lies the log of the merge queue's last check of this result.
pub fn log_keeper(ticket: &Ticket) -> Option<&TicketId> {
    Some(&ticket.state.landing.as_ref()?.latest_check.as_ref()?.ticket)
}
