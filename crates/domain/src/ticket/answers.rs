//! A person's answer to a worker's question, wherever it is given.

use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Hold, Ticket};

use crate::change::draft::Draft;
use crate::reference::Reference;
use crate::ticket::{holds, reports};

/// A person has written to the worker, so it is not going round in circles. Returns the question that waited for that.
pub fn take(draft: &mut Draft, ticket: &mut Ticket) -> Option<Reference> {
    (ticket.blocked_retries, ticket.state.resumed_unanswered) = (0, false);
    let has_waited = holds::lift(draft, ticket, Hold::Answer);
    let question = reports::last(ticket).filter(|report| has_waited && report.state == ReportState::Blocked)?;
    Some(Reference::Report(ticket.id.clone(), Some(question.number)))
}
