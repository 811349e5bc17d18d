//! Outside Tickets: those that a Source has opened or steered, and those that build on one.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Origin, Ticket};

/// Whether the Ticket's row marks it as from outside. Before it has started, a Ticket that it builds on may still make
/// it so.
pub fn is_outside(ticket: &Ticket) -> bool {
    ticket.origin == Origin::Source || ticket.state.is_outside == Some(true)
}

pub fn mark(ticket: &mut Ticket) {
    ticket.state.is_outside = Some(true);
}

/// The Tickets whose files, commits or words this Ticket starts from.
pub fn builds_on(ticket: &Ticket) -> impl Iterator<Item = &TicketId> {
    let state = &ticket.state;
    let commits = state.checkout.iter().flat_map(|checkout| checkout.from.iter().chain(&checkout.beside));
    [&state.continues, &state.files_from, &ticket.reopened_from, &state.resolves]
        .into_iter()
        .flatten()
        .chain(&state.after)
        .chain(state.reverts.iter().map(|reverts| &reverts.ticket))
        .chain(commits.map(|lineage| &lineage.ticket))
}
