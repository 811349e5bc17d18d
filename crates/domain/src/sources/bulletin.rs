//! Which of a destination's waiting messages go out as one, when, and in what words.

use std::time::Duration;

use concierge_ports::outbound::notifier::{Bulletin, News};
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::destination::{DestinationKind, Occasion};
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::{self, Locale, Why};
use serde::Deserialize;

use crate::change::result;
use crate::sources::delivery;
use crate::text;
use crate::ticket::reports;

/// How many waiting items one message can carry.
pub const ITEMS: u32 = 200;
/// How many questions one message carries. More would leave too little room for each to be answered.
const QUESTIONS: usize = 3;
/// How long the first item waits for others to go with it.
const BATCH_WINDOW: Duration = Duration::from_secs(2);

/// `last` is when the destination was last sent to. A clock that was set back holds nothing up.
pub fn due(kind: DestinationKind, first: &Outbound, last: Timestamp, now: Timestamp) -> Timestamp {
    let is_fresh = first.revision == 0 && first.created_at <= now;
    let gathered = delivery::due(first, now) + if is_fresh { BATCH_WINDOW } else { Duration::ZERO };
    if now < last { gathered } else { gathered.max(last + kind.rest()) }
}

fn is_question(message: &Outbound) -> bool {
    message.address["why"] == "blocked"
}

fn occasion(message: &Outbound) -> Occasion {
    Occasion::deserialize(&message.address["event"]).unwrap_or(Occasion::NeedsYou)
}

/// The items that go into the next message, with the most urgent first.
pub fn select(mut waiting: Vec<Outbound>, now: Timestamp) -> Vec<Outbound> {
    waiting.retain(|message| delivery::due(message, now) <= now);
    waiting.sort_by_key(|message| (!is_question(message), occasion(message), message.created_at));
    let questions = waiting.iter().take_while(|message| is_question(message)).count();
    waiting.drain(questions.min(QUESTIONS)..questions);
    waiting
}

fn heading(occasion: Occasion, why: &str) -> Why {
    match (occasion, why) {
        (Occasion::NeedsYou, "blocked") => why::heading_question(),
        (Occasion::NeedsYou, "failed") => why::heading_failed(),
        (Occasion::NeedsYou, "budget") => why::heading_budget(),
        (Occasion::NeedsYou, "stale") => why::heading_stale(),
        (Occasion::NeedsYou, "dependency") => why::heading_dependency(),
        (Occasion::NeedsYou, "red_base") => why::heading_red_base(),
        (Occasion::NeedsYou, "review") => why::heading_review(),
        (Occasion::NeedsYou, "ci_change") => why::heading_ci_change(),
        (Occasion::NeedsYou, "isolation") => why::heading_isolation(),
        (Occasion::NeedsYou, "landing") => why::heading_not_landed(),
        (Occasion::NeedsYou, _) => why::heading_needs_you(),
        (Occasion::ReadyToReview, _) => why::heading_ready_to_review(),
        (Occasion::Done, _) => why::heading_done(),
        (Occasion::Landed, _) => why::heading_landed(),
    }
}

/// The Ticket's result, question or reason for waiting. A question that has been answered meanwhile is left out.
pub fn body(ticket: &Ticket, message: &Outbound) -> Option<Why> {
    let summary = |last: Report| Why::quote(last.summary);
    match message.address["why"].as_str()? {
        "failed" => ticket.failure.as_ref().map(Why::from),
        "ci_change" => crate::change::ci_change::why_held(ticket).map(Why::from),
        "isolation" => Some(crate::ticket::view::UNACCEPTED_ISOLATION.into()),
        "landing" => ticket.state.landing.as_ref()?.why.as_ref().map(Why::from),
        "blocked" => reports::last(ticket).filter(|last| last.state == ReportState::Blocked).map(summary),
        _ => reports::last(ticket).filter(|_| ticket.status == Status::Done).map(summary),
    }
}

/// The configured language, or with `auto` that of the message's title.
pub fn locale(settings: &Settings, message: &Outbound) -> Locale {
    text::locale_for(settings.language, &message.text)
}

pub fn link(settings: &Settings, ticket: &str) -> Option<String> {
    let page = format!("{}/#concierge/{ticket}", settings.public_url.as_ref()?.trim_end_matches('/'));
    Some(page.trim_end_matches('/').into())
}

/// One item of a bulletin. The caller has scrubbed `message` and `body` already.
pub fn news(settings: &Settings, message: Outbound, ticket: Option<&Ticket>, body: String) -> News {
    let title = message.text.clone();
    let [id, why] = ["id", "why"].map(|key| message.address[key].as_str().unwrap_or_default());

    let is_unchecked = ticket.is_some_and(|ticket| ticket.status == Status::Done && result::is_unchecked(ticket));
    let heading = heading(occasion(&message), why);
    let heading = if is_unchecked { why::heading_unchecked(heading) } else { heading };
    let heading = heading.words(locale(settings, &message));
    // An alert is one long sentence.
    let (title, text) = if message.ticket_id.as_str().is_empty() { (why.into(), title) } else { (title, body) };
    let url = link(settings, message.ticket_id.as_str());
    let (key, event) = (message.id.to_string(), occasion(&message));
    News { key, event, id: id.into(), why: why.into(), heading, title, text, url }
}

pub fn of(items: Vec<News>) -> Bulletin {
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for News { heading, .. } in &items {
        match counts.iter_mut().find(|(counted, _)| counted == heading) {
            Some((_, count)) => *count += 1,
            None => counts.push((heading, 1)),
        }
    }
    let counts: Vec<_> = counts.iter().map(|(heading, count)| format!("{heading} × {count}")).collect();
    let keys: String = items.iter().map(|item| item.key.as_str()).collect();
    Bulletin { key: format!("cb-{}", text::digest(&keys)), summary: counts.join(", "), items }
}
