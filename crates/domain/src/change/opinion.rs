//! What is said of a review, wherever that is shown.

use concierge_ports::records::review::{Opinion, ReviewVerdict};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};
use serde_json::{Value, json};

use crate::reference::Reference;
use crate::text;

const FINDINGS_IN_NOTICE: usize = 5;
const CHARS_IN_NOTICE: usize = 400;

/// For a notice, which has to stay small.
pub fn in_short(ticket: &Ticket) -> Option<Value> {
    let whole = ticket.state.review.latest.as_ref()?;
    let clipped = |text: &String| text::clip(text, CHARS_IN_NOTICE);
    let findings = whole.findings.iter().take(FINDINGS_IN_NOTICE).map(clipped).collect();
    let short = Opinion { summary: clipped(&whole.summary), findings, ..whole.clone() };
    let mut shown = json!(short);
    if short != *whole {
        shown["read"] = Reference::ticket(&ticket.id).to_string().into();
    }
    Some(shown)
}

pub fn with_findings(Opinion { summary, findings, .. }: &Opinion) -> String {
    summary.clone() + &listed(findings)
}

fn listed(findings: &[String]) -> String {
    findings.iter().map(|finding| format!("\n- {}", finding.replace('\n', "\n  "))).collect()
}

/// For a Thread or a pull request. A warning goes first, where shortening cannot take it.
pub fn around(ticket: &Ticket, summary: &str) -> String {
    let Some(opinion) = &ticket.state.review.latest else { return summary.into() };
    let is_chinese = ticket.state.reply_to.as_ref().is_some_and(|to| to.chinese);
    let say = |english, chinese| if is_chinese { chinese } else { english };
    match opinion.verdict {
        ReviewVerdict::Approved => {
            let approved = say("A second model has reviewed and approved this: ", "已由另一个模型审查并通过：");
            format!("{summary}\n\n{approved}{}", with_findings(opinion))
        }
        ReviewVerdict::ChangesRequested => {
            let warning = say(
                "Warning: the review did not approve this, and the operator has accepted it as it is: ",
                "注意：审查未通过，管理员已按现状接受：",
            );
            format!("{warning}{}\n\n{summary}", with_findings(opinion))
        }
        // The reason may tell of this machine.
        ReviewVerdict::NoVerdict => {
            let warning = say(
                "Warning: the review gave no verdict, and the operator has accepted this without one.",
                "注意：审查没有给出结论，管理员已直接接受。",
            );
            format!("{warning}{}\n\n{summary}", listed(&opinion.findings))
        }
    }
}

pub fn why_held(ticket: &Ticket) -> Option<Why> {
    let opinion = ticket.state.review.latest.as_ref()?;
    let summary = text::summarize(&opinion.summary, CHARS_IN_NOTICE);
    Some(match opinion.verdict {
        ReviewVerdict::NoVerdict => why::review_gave_no_verdict(summary),
        _ => why::review_asks_for_changes(summary),
    })
}
