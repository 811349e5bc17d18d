//! How each Ticket's worker behaves.

use concierge_ports::records::ids::TicketId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Temper {
    /// It does nothing for which its Ticket could fail.
    Diligent,
    /// It may finish, give up, break the check or send a request that the provider rejects.
    Erratic,
    Blocks,
    Loops,
    Hangs,
    Lies,
    Forgets,
    /// The provider fails each of its calls, and answers all others.
    IsRefused,
}

/// Fixed by the Ticket's random id.
pub fn temper(ticket: &TicketId) -> Temper {
    use Temper::*;
    let sum: usize = ticket.as_str().bytes().map(usize::from).sum();
    [Diligent, Diligent, Diligent, Diligent, Erratic, Erratic, Blocks, Blocks, Loops, Hangs, Lies, Forgets, IsRefused]
        [sum % 13]
}
