//! The operator's messages to a Ticket that is open already.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::Delivery;
use concierge_ports::records::ticket::{Hold, Permission, Ticket};

use crate::change::draft::Draft;
use crate::supervision::lost_worker;
use crate::ticket::messages::{self, CONCIERGE, OPERATOR};
use crate::ticket::{filing, holds, lifecycle};

/// The operator's follow-up, which is also the answer to any question that the worker asked.
pub fn send(draft: &mut Draft, ticket: &mut Ticket, text: &str, is_attended: bool) -> Result<Delivery, Error> {
    lifecycle::require_open(ticket)?;
    if ticket.holds.contains(&Hold::Answer) {
        holds::require_operator(is_attended, "answer a worker's question")?;
    }
    holds::lift(draft, ticket, Hold::Answer);
    ticket.state.resumed_unanswered = false;
    lost_worker::sent(draft, ticket);
    filing::grant_citations(draft, &ticket.id, text);
    draft.log("router/follow-up", &ticket.id, text);
    Ok(messages::tell(draft, ticket, OPERATOR, text))
}

pub fn grant(draft: &mut Draft, ticket: &mut Ticket, permission: Permission) -> Result<(), Error> {
    lifecycle::require_open(ticket)?;
    let least = draft.settings.worker_permission;
    if permission < least {
        return Err(Error::Invalid(format!("every worker has {least} already, and a grant cannot go below that")));
    }
    ticket.state.permission = Some(permission);
    draft.log("ticket/granted", &ticket.id, permission.into());
    messages::tell(draft, ticket, CONCIERGE, &format!("The operator has set your permission to {permission}."));
    Ok(())
}
