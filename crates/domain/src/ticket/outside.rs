//! Outside Tickets: those that a Source has opened or steered, and those that build on one.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Origin, Ticket};

/// As far as the row alone says. That is the whole answer once the Ticket has started.
pub fn is_outside(ticket: &Ticket) -> bool {
    ticket.origin == Origin::Source || ticket.state.is_outside == Some(true)
}

pub fn mark(ticket: &mut Ticket) {
    ticket.state.is_outside = Some(true);
}

/// The Tickets whose files, commits or words it starts from.
pub fn builds_on(ticket: &Ticket) -> impl Iterator<Item = &TicketId> {
    let state = &ticket.state;
    let commits = state.checkout.iter().flat_map(|checkout| checkout.from.iter().chain(&checkout.beside));
    [&state.continues, &state.files_from, &ticket.reopened_from, &state.resolves]
        .into_iter()
        .flatten()
        .chain(&state.after)
        .chain(commits.map(|lineage| &lineage.ticket))
}
