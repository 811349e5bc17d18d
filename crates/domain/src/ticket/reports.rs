//! The reports that a Ticket has had.

use concierge_ports::records::log::LogKind;
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;
use concierge_ports::why::Why;
use serde_json::json;

use crate::change::draft::Draft;
use crate::reference::Reference;
use crate::text;

const NEXT_CHARS: usize = 400;

/// The Ticket's latest report. Text that is not one of ours reads as a bare summary.
pub fn last(ticket: &Ticket) -> Option<Report> {
    let stored = ticket.last_report.as_ref()?;
    Some(serde_json::from_str(stored).unwrap_or_else(|_| Report {
        state: ticket.last_report_state.unwrap_or_default(),
        summary: stored.clone(),
        at: ticket.updated_at,
        ..Report::default()
    }))
}

/// All that a report says, as one text.
pub fn whole(summary: &str, next: Option<&str>) -> String {
    next.map_or_else(|| summary.into(), |next| format!("{summary}\n\nNext: {next}"))
}

/// Numbers and dates the report, and makes it the Ticket's latest.
pub fn record(draft: &mut Draft, ticket: &mut Ticket, report: Report) -> Report {
    ticket.state.reports += 1;
    let report = Report { at: draft.now, number: ticket.state.reports, ..report };
    draft.write(Write::InsertReport { ticket: ticket.id.clone(), report: report.clone() });
    let kind = match report.state {
        ReportState::Progress => LogKind::ReportProgress,
        ReportState::Done => LogKind::ReportDone,
        ReportState::Blocked => LogKind::ReportBlocked,
        ReportState::Failed => LogKind::ReportFailed,
    };
    draft.log(kind, &ticket.id, Why::Quote(text::summarize(&report.summary, 120)));
    ticket.last_report = Some(json!(report).to_string());
    ticket.last_report_state = Some(report.state);
    report
}

/// As `record`. A text that is too long to pass inline is stored apart, and the report keeps its beginning.
pub fn record_long(draft: &mut Draft, ticket: &mut Ticket, mut report: Report) -> Report {
    let this = Reference::Report(ticket.id.clone(), Some(ticket.state.reports + 1));
    let whole = whole(&report.summary, report.next.as_deref());
    if text::exceeds(&whole, draft.settings.inline_chars) {
        report.read = Some(Reference::Blob(draft.spill(&this, &whole)).to_string());
        report.summary = text::summarize(&report.summary, text::SUMMARY_CHARS);
        report.next = report.next.map(|next| text::summarize(&next, NEXT_CHARS));
    }
    record(draft, ticket, report)
}
