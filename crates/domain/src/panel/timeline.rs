//! A Ticket's timeline: its messages, its reports and its log, in one order.

use concierge_ports::inbound::views::panel::tickets::TimelineEntry;
use concierge_ports::records::content::{LogEntry, Message};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::report::Report;
use concierge_ports::records::ticket::{Origin, Ticket};
use serde_json::Value;

use crate::text::fence;
use crate::text::redactor::Redactor;
use crate::ticket::filing;

const TEXT_CHARS: usize = 4_000;
/// Lines of the log that only say again what a message or the next line says.
const ECHOES: [LogKind; 8] = [
    LogKind::Message,
    LogKind::TicketCreated,
    LogKind::TicketRequeued,
    LogKind::RouterNewTicket,
    LogKind::RouterFollowUp,
    LogKind::TriggerOpened,
    LogKind::TriggerFannedOut,
    LogKind::WorkerLaunched,
];

/// What a person outside wrote, without the words around it that are meant for a model.
pub fn unfenced(text: &str) -> String {
    let forwarded = serde_json::from_str::<Value>(text).unwrap_or_default();
    let fenced = forwarded["text"].as_str().unwrap_or(text);
    Some(fence::contents(fenced).join("\n\n")).filter(|inside| !inside.is_empty()).unwrap_or_else(|| fenced.into())
}

/// Merges the messages, reports and log lines in order of time. Each message is passed with its whole text.
pub fn timeline(
    redactor: &Redactor,
    ticket: &Ticket,
    messages: &[(Message, String)],
    reports: &[Report],
    log: &[LogEntry],
) -> Vec<TimelineEntry> {
    let event = |at, kind, text: &str| TimelineEntry { at, kind, text: Some(redactor.clip(text, TEXT_CHARS)) };
    let request = filing::request_id(&ticket.id);
    let said = messages.iter().map(|(message, text)| {
        let kind = if message.id == request { "request".into() } else { format!("message/{}", message.role) };
        event(
            message.created_at,
            kind,
            &if message.role == Origin::Source.to_string() { unfenced(text) } else { fence::unwrap(text) },
        )
    });
    let reported = reports.iter().map(|report| event(report.at, format!("report/{}", report.state), &report.summary));
    // The JavaScript plugin kept only the last report, so the log is all that is left of the others.
    let first_report = reports.first().map(|report| report.at);
    let is_echo = |entry: &LogEntry| {
        let is_kept_whole = entry.kind.starts_with("report/") && first_report.is_some_and(|first| first <= entry.at);
        is_kept_whole || entry.kind.parse().is_ok_and(|kind| ECHOES.contains(&kind))
    };
    let logged = log.iter().filter(|entry| !is_echo(entry));
    let logged = logged.map(|entry| TimelineEntry {
        at: entry.at,
        kind: entry.kind.clone(),
        text: entry.detail.as_ref().map(|detail| fence::unwrap(&redactor.why(detail, TEXT_CHARS))),
    });
    let mut timeline: Vec<_> = said.chain(reported).chain(logged).collect();
    timeline.sort_by_key(|event| event.at);
    timeline
}
