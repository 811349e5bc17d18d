//! The operator's decision on work that the review has not approved.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::review::verdict;
use crate::ticket::{holds, machine};

/// Delivers the work without an approval, and says so wherever the result is shown.
pub fn accept(draft: &mut Draft, ticket: &mut Ticket, is_attended: bool) -> Result<String, Refusal> {
    machine::require_open(ticket)?;
    if !ticket.has(Hold::Review) {
        let message = why::not_held_by_review(&ticket.id);
        return Err(Refusal { ticket_status: Some(ticket.status()), ..Refusal::new(Reason::NotHeldByReview, message) });
    }
    holds::require_operator(is_attended, &why::to_accept_unapproved())?;
    if let Some(opinion) = &mut ticket.state.review.latest {
        opinion.overruled = true;
    }
    draft.log(LogKind::ReviewOverruled, &ticket.id, Why::default());

    verdict::deliver(draft, ticket);
    Ok(format!("{} is accepted as it is.", ticket.id))
}
