//! What follows from a reviewer's verdict.

use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::tools::NewVerdict;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::review::{Opinion, ReviewVerdict};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::opinion;
use crate::limits;
use crate::projects::verification;
use crate::text::{self, fence};
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::messages::{self, CONCIERGE};
use crate::ticket::{escalation, reports, submission};

/// How often findings go back to the worker before the operator decides.
const SEND_BACKS: u32 = 2;

pub fn validate(NewVerdict { approves, summary, findings }: &NewVerdict) -> Result<(), Error> {
    limits::at_most("summary", summary, limits::FINDING_CHARS)?;
    limits::required_text("summary", summary)?;
    if findings.len() > limits::FINDINGS {
        return Err(Error::Invalid(why::too_many_findings(limits::FINDINGS)));
    }
    if !approves && findings.is_empty() {
        return Err(Error::Invalid(why::findings_required()));
    }
    findings.iter().try_for_each(|finding| limits::at_most(why::finding_name(), finding, limits::FINDING_CHARS))
}

pub fn apply(draft: &mut Draft, ticket: &mut Ticket, reviewer: u32, new: &NewVerdict) -> Result<(), Refusal> {
    if !submission::is_reviewed_by(ticket, reviewer) || ticket.host.as_ref() != Some(&draft.settings.host) {
        return Err(Refusal::new(Reason::ReviewOver, why::verdict_not_awaited()));
    }
    let opinion = Opinion {
        verdict: if new.approves { ReviewVerdict::Approved } else { ReviewVerdict::ChangesRequested },
        summary: Why::quote(&new.summary),
        findings: new.findings.clone(),
        commit: submission::commit(ticket),
        overruled: false,
    };
    ticket.state.review.latest = Some(opinion.clone());
    if new.approves {
        draft.log(LogKind::ReviewApproved, &ticket.id, &opinion.summary);
        if let Some(checkout) = &mut ticket.state.checkout {
            checkout.approved.clone_from(&opinion.commit);
        }
        deliver(draft, ticket);
    } else {
        draft.log(LogKind::ReviewChangesRequested, &ticket.id, &opinion.summary);
        send_back(draft, ticket, &opinion);
    }
    Ok(())
}

fn send_back(draft: &mut Draft, ticket: &mut Ticket, opinion: &Opinion) {
    let locale = text::ticket_locale(ticket);
    let findings = fence::wrap("the reviewer", &opinion::with_findings(opinion, locale));
    let times = ticket.state.review.sent_back + 1;
    if times > SEND_BACKS && escalation::escalate(draft, ticket, &Why::Quote(opinion::with_findings(opinion, locale))) {
        return;
    }
    if times > SEND_BACKS {
        // The findings are stored for the worker, in case the operator lets it go on.
        let text = why::review_goes_to_operator(findings).words(locale);
        messages::store(draft, ticket, CONCIERGE, &text);
        return submission::ask_operator(draft, ticket);
    }
    ticket.state.review.sent_back = times;
    let text = why::review_sent_back(times, SEND_BACKS, findings);
    messages::tell(draft, ticket, &text);
}

/// Delivers the work, as if there had been no review.
pub fn deliver(draft: &mut Draft, ticket: &mut Ticket) {
    let Some((submission, report)) = ticket.life.submission().cloned().zip(reports::last(ticket)) else { return };

    if ticket.state.checkout.is_some() {
        return verification::publish_or_finish(draft, ticket, submission.publishes);
    }
    let summary = &opinion::with_verdict(ticket, &submission.summary);
    ending::end(draft, ticket, TicketEnding::Done { report: &report, summary, unread_message: false });
}
