//! The text of a review's outcome for notices, Threads and pull requests.

use concierge_ports::records::review::{Opinion, ReviewVerdict};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Locale, Why};
use serde_json::{Value, json};

use crate::change::reply;
use crate::reference::Reference;
use crate::text;

const FINDINGS_IN_NOTICE: usize = 5;
const CHARS_IN_NOTICE: usize = 400;

/// The latest review, shortened for a notice.
pub fn for_notice(ticket: &Ticket) -> Option<Value> {
    let whole = ticket.state.review.latest.as_ref()?.in_english();
    let clipped = |text: &str| text::clip(text, CHARS_IN_NOTICE);
    let findings = whole.findings.iter().take(FINDINGS_IN_NOTICE).map(|finding| clipped(finding)).collect();
    let short = Opinion { summary: whole.summary.map_quotes(&clipped), findings, ..whole.clone() };
    let mut shown = json!(short);
    if short != whole {
        shown["read"] = Reference::ticket(&ticket.id).to_string().into();
    }
    Some(shown)
}

pub fn with_findings(Opinion { summary, findings, .. }: &Opinion, locale: Locale) -> String {
    summary.words(locale) + &listed(findings)
}

fn listed(findings: &[String]) -> String {
    findings.iter().map(|finding| format!("\n- {}", finding.replace('\n', "\n  "))).collect()
}

/// The worker's summary with the review's verdict, for a Thread or a pull request. A warning goes first, so that
/// shortening cannot remove it.
pub fn with_verdict(ticket: &Ticket, summary: &str) -> String {
    let Some(opinion) = &ticket.state.review.latest else { return summary.into() };
    let locale = reply::locale(ticket);
    let said = with_findings(opinion, locale);
    match opinion.verdict {
        ReviewVerdict::Approved => format!("{summary}\n\n{}", why::thread_approved(said).words(locale)),
        ReviewVerdict::ChangesRequested => format!("{}\n\n{summary}", why::thread_not_approved(said).words(locale)),
        // The reason for having no verdict may tell of this machine, so it is left out.
        ReviewVerdict::NoVerdict => {
            format!("{}{}\n\n{summary}", why::thread_no_verdict().words(locale), listed(&opinion.findings))
        }
    }
}

pub fn why_held(ticket: &Ticket) -> Option<Why> {
    let opinion = ticket.state.review.latest.as_ref()?;
    let summary = opinion.summary.map_quotes(&|quote| text::summarize(quote, CHARS_IN_NOTICE));
    Some(match opinion.verdict {
        ReviewVerdict::NoVerdict => why::review_gave_no_verdict(summary),
        _ => why::review_asks_for_changes(summary),
    })
}
