//! Whose code runs in a Ticket's working copies.

use concierge_ports::outbound::repositories::Trust;
use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::ticket::Ticket;

use crate::ticket::outside;

pub fn of(ticket: &Ticket) -> Trust {
    if !ticket.state.grants.is_empty() {
        Trust::Granted
    } else if outside::is_outside(ticket) {
        Trust::Outside
    } else {
        Trust::Operator
    }
}

/// Whether the Ticket's clone holds nothing but the project's own base. On any other commit, `setup` may run what a
/// worker or a stranger wrote.
pub fn is_on_base(ticket: &Ticket) -> bool {
    let starts_there = matches!(
        ticket.state.checkout,
        Some(Checkout { from: None, asked_base: None, pull_request: None, theirs: None, is_set_up: false, .. })
    );
    // A Ticket that has moved to another host is set up again, on what its worker had pushed.
    starts_there && ticket.state.prompts.brief == 0 && ticket.state.part_of.is_none()
}
