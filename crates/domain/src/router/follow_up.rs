//! The operator's messages to a Ticket that is open already.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::Delivery;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::MessageId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Hold, Permission, Ticket};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::supervision::lost_worker;
use crate::ticket::machine::Event;
use crate::ticket::messages::{self, OPERATOR};
use crate::ticket::{answers, filing, holds, machine};

/// The holds that a message would lift, but that need a person. An unattended Router that lifted one would meet it
/// again, without end.
const NEED_OPERATOR: [(Hold, fn() -> Why); 6] = [
    (Hold::Plan, why::to_change_plan),
    (Hold::Steps, why::to_change_plan),
    (Hold::Answer, why::to_answer),
    (Hold::Review, why::to_decide_on_review),
    (Hold::CiChange, why::to_decide_on_ci_change),
    (Hold::RedBase, why::to_decide_on_red_base),
];

/// The operator's follow-up, which is also the answer to any question that the worker asked.
pub fn send(draft: &mut Draft, ticket: &mut Ticket, text: &str, is_attended: bool) -> Result<Delivery, Error> {
    machine::require_open(ticket)?;
    for (_, decision) in NEED_OPERATOR.iter().filter(|(hold, _)| ticket.has(*hold)) {
        holds::require_operator(is_attended, &decision())?;
    }
    let question = if is_attended { answers::take(draft, ticket) } else { None };
    lost_worker::sent(draft, ticket);
    filing::grant_citations(draft, &ticket.id, text);
    draft.log(LogKind::RouterFollowUp, &ticket.id, Why::quote(text));
    Ok(messages::tell_in_answer(draft, ticket, OPERATOR, text, question))
}

/// What the operator typed in the worker's own Session. The worker has it already, so it is only kept for later briefs.
pub fn typed(draft: &mut Draft, ticket: &mut Ticket, id: MessageId, text: &str) {
    machine::apply(draft, ticket, Event::Message);
    // A push that is under way cannot be called back, so the worker has its Ticket again after that.
    if ticket.life.stage() >= Some(Stage::Push) {
        messages::await_reading(ticket);
    }
    let question = answers::take(draft, ticket);
    filing::grant_citations(draft, &ticket.id, text);
    messages::store_as(draft, ticket, id, OPERATOR, text, question);
    draft.save(ticket);
}

pub fn grant(draft: &mut Draft, ticket: &mut Ticket, permission: Permission) -> Result<(), Error> {
    machine::require_open(ticket)?;
    let least = draft.settings.worker_permission;
    if permission < least {
        return Err(Error::Invalid(why::grant_too_low(least)));
    }
    ticket.state.permission = Some(permission);
    draft.log(LogKind::TicketGranted, &ticket.id, Why::quote(permission));
    if permission == Permission::DangerFullAccess {
        holds::lift(draft, ticket, Hold::Isolation);
    }
    messages::tell(draft, ticket, &why::permission_set(permission));
    Ok(())
}
