//! A Ticket that its worker cannot finish goes on with the next model of its list.

use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::text::{self, fence};
use crate::ticket::machine::{self, Event};
use crate::ticket::messages;

/// Hands the Ticket to a fresh worker in the same directory, and returns false if no model is left. Call it only for a
/// fault of the worker's.
pub fn escalate(draft: &mut Draft, ticket: &mut Ticket, reason: &Why) -> bool {
    if ticket.state.stronger_models.is_empty() {
        return false;
    }
    let back = if ticket.life.final_step().is_some() { Event::SentBack } else { Event::Message };
    machine::apply(draft, ticket, back);
    if ticket.status() == Status::Running {
        machine::apply(draft, ticket, Event::Requeued(StopManner::AtOnce));
    }
    let state = &mut ticket.state;
    let next = state.stronger_models.remove(0);
    let former = state.model.replace(next.clone()).unwrap_or_default();
    draft.log(LogKind::TicketEscalated, &ticket.id, why::model_gave_way(&former, next, reason));
    state.earlier_models.push(former);
    state.errors = 0;
    state.review.sent_back = 0;
    if let Some(checkout) = &mut state.checkout {
        checkout.rejections = 0;
    }
    let fenced = fence::wrap("the last round", &reason.words(text::ticket_locale(ticket)));
    messages::tell(draft, ticket, &why::escalation_advice(fenced));
    true
}
