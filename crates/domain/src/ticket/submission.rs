//! A `done` that waits for a second opinion.
//!
//! A reviewer works in a round of the Ticket, as its worker does, so it has the same slot, holds, watchdog and budget.
//! The Ticket changes hands through the queue, which starts one Session only when the other has been stopped.

use concierge_ports::records::ids::CommitId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::review::{Opinion, ReviewVerdict};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::Why;

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, opinion};
use crate::ticket::machine::Event;
use crate::ticket::{machine, reports};

/// After this many reviewers have given no verdict, the operator decides.
const REVIEWERS: u32 = 2;

pub fn is_reviewed_by(ticket: &Ticket, reviewer: u32) -> bool {
    ticket.life.is_reviewing() && ticket.state.review.in_round == Some(reviewer)
}

/// The commit that is reviewed, on a project.
pub fn commit(ticket: &Ticket) -> Option<CommitId> {
    Some(ticket.state.checkout.as_ref()?.result.as_ref()?.commit.clone())
}

/// Handles a failure of the reviewer. Another reviewer takes over or the operator is asked, and the Ticket never fails
/// for it.
pub fn reviewer_failed(draft: &mut Draft, ticket: &mut Ticket, error: &Why) {
    draft.log(LogKind::ReviewFailed, &ticket.id, error);
    if ticket.life.submission().is_some_and(|submission| submission.failures + 1 < REVIEWERS) {
        return machine::apply(draft, ticket, Event::ReviewerFailed);
    }
    // An earlier reviewer's findings may still apply, so they are kept.
    let findings = ticket.state.review.latest.take().map(|earlier| earlier.findings).unwrap_or_default();
    ticket.state.review.latest = Some(Opinion {
        verdict: ReviewVerdict::NoVerdict,
        summary: draft.storable(error, 600),
        findings,
        commit: commit(ticket),
        overruled: false,
    });
    ask_operator(draft, ticket);
}

pub fn ask_operator(draft: &mut Draft, ticket: &mut Ticket) {
    ticket.state.review.sent_back = 0;
    machine::apply(draft, ticket, Event::Unapproved);
    let report = reports::last(ticket).unwrap_or_default();
    let checkout = ticket.state.checkout.as_ref();
    let body = NoticeBody::ReviewHold {
        subject: (&*ticket).into(),
        note: "The work is finished but not approved, and waits. Tell the operator what the review says, and ask whether \
               to accept the work as it is, to send its worker a message, to resume it for another review, or to cancel it.",
        summary: report.summary,
        read: report.read,
        review: opinion::for_notice(ticket),
        branch: checkout.filter(|checkout| !checkout.remarks.is_no_change).map(|checkout| checkout.branch.as_str()),
    };
    notice::post(draft, ticket, &format!("review:{}:{}", ticket.id, ticket.state.review.reviewers), &body);
}
