//! A `done` that waits for a second opinion.
//!
//! A reviewer works in a round of the Ticket, as its worker does, so it has the same slot, holds, watchdog and budget.
//! The Ticket changes hands through the queue, which starts one Session only when the other has been stopped.

use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::review::{Opinion, ReviewVerdict, Submission};
use concierge_ports::records::ticket::{Hold, Ticket};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, opinion, steps};
use crate::text;
use crate::ticket::{holds, lifecycle, reports};

/// After this many reviewers have given no verdict, the operator decides.
const REVIEWERS: u32 = 2;

pub fn submit(draft: &mut Draft, ticket: &mut Ticket, submission: Submission) {
    ticket.state.review.submission = Some(submission);
    call_reviewer(draft, ticket);
}

pub fn call_reviewer(draft: &mut Draft, ticket: &mut Ticket) {
    ticket.state.review.reviewers += 1;
    ticket.state.review.model = None;
    ticket.state.errors = 0;
    draft.log(LogKind::ReviewRequested, &ticket.id, "");
    lifecycle::requeue(draft, ticket, StopManner::AfterReport);
}

/// Gives the Ticket back to its worker, who has to report again.
pub fn withdraw(draft: &mut Draft, ticket: &mut Ticket) {
    if ticket.state.review.submission.take().is_some() {
        steps::take_claim(ticket);
        ticket.state.errors = 0;
        holds::lift(draft, ticket, Hold::Review);
        lifecycle::requeue(draft, ticket, StopManner::AfterReport);
    }
}

pub fn commit(ticket: &Ticket) -> Option<String> {
    Some(ticket.state.checkout.as_ref()?.result.as_ref()?.commit.clone())
}

/// What would fail a worker's Ticket only holds finished work back.
pub fn reviewer_failed(draft: &mut Draft, ticket: &mut Ticket, error: &str) {
    let Some(submission) = &mut ticket.state.review.submission else { return };
    submission.failures += 1;
    let has_had_all = submission.failures >= REVIEWERS;
    draft.log(LogKind::ReviewFailed, &ticket.id, error);
    if !has_had_all {
        return call_reviewer(draft, ticket);
    }
    // What an earlier reviewer has found may still be there.
    let findings = ticket.state.review.latest.take().map(|earlier| earlier.findings).unwrap_or_default();
    ticket.state.review.latest = Some(Opinion {
        verdict: ReviewVerdict::NoVerdict,
        summary: text::clip(&draft.scrubbed(error), 600),
        findings,
        commit: commit(ticket),
        overruled: false,
    });
    ask_operator(draft, ticket);
}

pub fn ask_operator(draft: &mut Draft, ticket: &mut Ticket) {
    ticket.state.review.sent_back = 0;
    holds::put(draft, ticket, Hold::Review, StopManner::AfterReport);
    let (report, checkout) = (reports::last(ticket).unwrap_or_default(), ticket.state.checkout.as_ref());
    let body = NoticeBody::ReviewHold {
        subject: (&*ticket).into(),
        note: "The work is finished but not approved, and waits. Tell the operator what the review says, and ask whether \
               to accept the work as it is, to send its worker a message, to resume it for another review, or to cancel it.",
        summary: report.summary,
        read: report.read,
        review: opinion::in_short(ticket),
        branch: checkout.filter(|checkout| !checkout.remarks.is_no_change).map(|checkout| checkout.branch.as_str()),
    };
    notice::post(draft, ticket, &format!("review:{}:{}", ticket.id, ticket.state.review.reviewers), &body);
}
