//! What follows from a worker's report.

use std::collections::BTreeSet;

use concierge_ports::{
    Error, Hold, NewReport, Reason, Refusal, Report, ReportState, Status, StopManner, Ticket, Write,
};
use serde_json::json;

use super::{lifecycle, notice};
use crate::draft::Draft;
use crate::reference::Reference;
use crate::{limits, text};

const NEXT_CHARS: usize = 400;

/// What had to be looked up to judge a report.
#[derive(Default)]
pub struct Findings {
    pub unread_message: bool,
    pub missing_evidence: Vec<String>,
    /// What the report refers to and its worker may read.
    pub cited: BTreeSet<Reference>,
}

pub fn validate(report: &NewReport) -> Result<(), Error> {
    limits::required_text("summary", &report.summary)?;
    limits::at_most("next", report.next.as_deref().unwrap_or_default(), limits::TEXT_CHARS)?;
    limits::at_most("workspace", report.workspace.as_deref().unwrap_or_default(), limits::NAME_CHARS)?;
    if report.evidence.len() > limits::EVIDENCE_NAMES {
        let most = limits::EVIDENCE_NAMES;
        return Err(Error::Invalid(format!("evidence may name at most {most} files; name their folder instead")));
    }
    report.evidence.iter().try_for_each(|name| limits::at_most("a name in evidence", name, limits::NAME_CHARS))
}

/// The Ticket's latest report. Text that is not one of ours reads as a bare summary.
pub fn last(ticket: &Ticket) -> Option<Report> {
    let stored = ticket.last_report.as_ref()?;
    Some(serde_json::from_str(stored).unwrap_or_else(|_| Report {
        state: ticket.last_report_state.unwrap_or_default(),
        summary: stored.clone(),
        ..Report::default()
    }))
}

pub fn apply(draft: &mut Draft, ticket: &mut Ticket, new: &NewReport, findings: &Findings) -> Result<(), Refusal> {
    check(draft, ticket, new, findings)?;
    let report = keep(draft, ticket, new, findings);
    ticket.state.errors = 0;
    match report.state {
        ReportState::Progress => ticket.blocked_retries = 0,
        ReportState::Done => lifecycle::close(draft, ticket, Status::Done, None, StopManner::AfterReport),
        ReportState::Failed => {
            lifecycle::close(draft, ticket, Status::Failed, Some(report.summary.clone()), StopManner::AfterReport);
        }
        ReportState::Blocked => {
            ticket.blocked_retries += 1;
            // A message that crossed the question may be its answer, so the worker gets to read it first.
            if !findings.unread_message {
                ticket.holds.insert(Hold::Answer);
            }
            lifecycle::requeue(draft, ticket, StopManner::AfterReport);
        }
    }
    draft.save(ticket);
    notice::reported(draft, ticket, &report, findings.unread_message);
    Ok(())
}

fn check(draft: &Draft, ticket: &Ticket, new: &NewReport, findings: &Findings) -> Result<(), Refusal> {
    if !ticket.status.is_open() {
        let message = format!("ticket {} is {} and takes no more reports; stop here", ticket.id, ticket.status);
        return Err(Refusal { ticket_status: Some(ticket.status), ..Refusal::new(Reason::ClosedTicket, message) });
    }
    if ticket.host.as_ref().is_some_and(|host| *host != draft.settings.host) {
        return Err(Refusal::new(Reason::ReplacedWorker, "another worker has this ticket now; stop here"));
    }
    if new.state == ReportState::Done && findings.unread_message {
        let message = "a message for you has arrived that you have not seen yet; read it, act on it, then report again";
        return Err(Refusal::new(Reason::UnreadMessage, message));
    }
    if new.state == ReportState::Done && !findings.missing_evidence.is_empty() {
        let missing = text::clip(&findings.missing_evidence.join(", "), 600);
        let message =
            format!("not in your working directory: {missing}. Make them or correct evidence, then report again");
        return Err(Refusal::new(Reason::MissingEvidence, message));
    }
    Ok(())
}

fn keep(draft: &mut Draft, ticket: &mut Ticket, new: &NewReport, findings: &Findings) -> Report {
    ticket.state.reports += 1;
    let this = Reference::Report(ticket.id.clone(), Some(ticket.state.reports));
    let mut report = Report {
        state: new.state,
        summary: new.summary.clone(),
        next: new.next.clone(),
        workspace: new.workspace.clone(),
        at: draft.now,
        number: ticket.state.reports,
        read: None,
        evidence: new.evidence.clone(),
    };
    let whole =
        new.next.as_ref().map_or_else(|| new.summary.clone(), |next| format!("{}\n\nNext: {next}", new.summary));
    if text::exceeds(&whole, draft.settings.inline_chars) {
        report.read = Some(Reference::Blob(draft.spill(&this, &whole)).to_string());
        report.summary = text::summarize(&new.summary, text::SUMMARY_CHARS);
        report.next = new.next.as_ref().map(|next| text::summarize(next, NEXT_CHARS));
    }
    for cited in &findings.cited {
        draft.link(&this, cited, "cited");
    }
    draft.write(Write::InsertReport { ticket: ticket.id.clone(), report: report.clone() });
    draft.log(&format!("report/{}", report.state), &ticket.id, &text::summarize(&report.summary, 120));
    ticket.last_report = Some(json!(report).to_string());
    ticket.last_report_state = Some(report.state);
    report
}
