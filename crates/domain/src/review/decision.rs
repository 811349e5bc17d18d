//! The operator's word on work that the review holds back.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Hold, Ticket};

use crate::change::draft::Draft;
use crate::review::verdict;
use crate::ticket::{holds, lifecycle, submission};

/// Delivers the work without an approval, and says so wherever the result is shown.
pub fn accept(draft: &mut Draft, ticket: &mut Ticket, is_attended: bool) -> Result<String, Refusal> {
    lifecycle::require_open(ticket)?;
    if !ticket.holds.contains(&Hold::Review) {
        let message = format!("only work that a review holds back can be accepted, and ticket {} is not", ticket.id);
        return Err(Refusal { ticket_status: Some(ticket.status), ..Refusal::new(Reason::NotHeldByReview, message) });
    }
    holds::require_operator(is_attended, "accept work that a review holds back")?;
    ticket.state.review.latest.iter_mut().for_each(|opinion| opinion.overruled = true);
    draft.log(LogKind::ReviewOverruled, &ticket.id, "");
    holds::lift(draft, ticket, Hold::Review);
    verdict::deliver(draft, ticket);
    Ok(format!("{} is accepted as it is.", ticket.id))
}

/// Has a fresh reviewer look at the same work.
pub fn review_again(draft: &mut Draft, ticket: &mut Ticket) {
    ticket.state.review.submission.iter_mut().for_each(|submission| submission.failures = 0);
    holds::lift(draft, ticket, Hold::Review);
    submission::call_reviewer(draft, ticket);
}
