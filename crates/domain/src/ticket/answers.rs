//! A person's answer to a worker's question, wherever it is given.

use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Hold, Ticket};

use crate::change::draft::Draft;
use crate::reference::Reference;
use crate::ticket::{holds, reports};

/// Records that a person has written to the worker, which resets its count of `blocked` reports. Returns the question
/// that this answers, if any.
pub fn take(draft: &mut Draft, ticket: &mut Ticket) -> Option<Reference> {
    ticket.blocked_retries = 0;
    ticket.state.resumed_unanswered = false;
    let has_waited = holds::lift(draft, ticket, Hold::Answer);
    let question = reports::last(ticket).filter(|report| has_waited && report.state == ReportState::Blocked)?;
    Some(Reference::Report(ticket.id.clone(), Some(question.number)))
}
