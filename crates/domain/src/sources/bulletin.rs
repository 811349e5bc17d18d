//! Which of a destination's waiting messages go out as one, when, and in what words.

use std::time::Duration;

use concierge_ports::outbound::notifier::{Bulletin, News};
use concierge_ports::records::channel::{Outbound, SendFailure};
use concierge_ports::records::destination::{Format, Occasion};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Need, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::{self, Locale, Why};
use serde::Deserialize;

use crate::change::result;
use crate::sources::delivery;
use crate::text;
use crate::ticket::{reports, state};

/// How many waiting items one message can carry.
const ITEMS: u32 = 200;
/// How many questions one message carries. More would leave too little room for each to be answered.
const QUESTIONS: usize = 3;
/// How long the first item waits for others to go with it.
const BATCH_WINDOW: Duration = Duration::from_secs(2);

/// How many waiting messages go out in one request.
pub fn most_items(format: Format) -> u32 {
    match format {
        Format::Bulletin(_) => ITEMS,
        Format::SingleItem => 1,
    }
}

/// How many items the next bulletin may carry, after one with `sent` items had that outcome. A service may refuse a
/// whole message for one item's words, so each refusal halves the number until that item goes alone.
pub fn next_size(sent: usize, outcome: &Result<(), SendFailure>) -> usize {
    match outcome {
        Err(SendFailure::Rejected(_)) => sent.div_ceil(2),
        _ => ITEMS as usize,
    }
}

/// Whether the message calls the operator to something that has been dealt with since, such as an answered question.
pub fn is_outdated(ticket: &Ticket, message: &Outbound) -> bool {
    let Ok(need) = Need::deserialize(&message.address["why"]) else { return false };
    ticket.needs != Some(need) || ticket.state.announced_at > Some(message.created_at)
}

/// `last` is when the destination was last sent to. A clock that was set back holds nothing up.
pub fn due(format: Format, first: &Outbound, last: Timestamp, now: Timestamp) -> Timestamp {
    // An item that goes alone has no others to wait for.
    let Format::Bulletin(kind) = format else { return delivery::due(first, now) };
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

/// The Ticket's result, question or reason for waiting.
pub fn body(ticket: &Ticket, message: &Outbound) -> Option<Why> {
    let summary = |last: Report| Why::quote(last.summary);
    match message.address["why"].as_str()? {
        "failed" => ticket.life.failure().cloned(),
        "ci_change" | "isolation" => state::held_because(ticket),
        "landing" => ticket.state.landing.as_ref()?.why().cloned(),
        "blocked" => reports::last(ticket).filter(|last| last.state == ReportState::Blocked).map(summary),
        _ => reports::last(ticket).filter(|_| ticket.status() == Status::Done).map(summary),
    }
}

/// The configured language, or with `auto` that of the message's title.
pub fn locale(settings: &Settings, message: &Outbound) -> Locale {
    text::locale_for(settings.language, &message.text)
}

/// The address of the Ticket's page, or else of the panel.
pub fn link(settings: &Settings, ticket: Option<&TicketId>) -> Option<String> {
    Some(concierge_ports::inbound::panel::page_link(settings.public_url.as_ref()?, ticket))
}

/// One item of a bulletin. The caller has scrubbed `message` and `body` already.
pub fn news(settings: &Settings, message: Outbound, ticket: Option<&Ticket>, body: String) -> News {
    let title = message.text.clone();
    let [id, why] = ["id", "why"].map(|key| message.address[key].as_str().unwrap_or_default());

    let is_unchecked = ticket.is_some_and(|ticket| ticket.status() == Status::Done && result::is_unchecked(ticket));
    let heading = heading(occasion(&message), why);
    let heading = if is_unchecked { why::heading_unchecked(heading) } else { heading };
    let heading = heading.words(locale(settings, &message));
    // An alert is one long sentence.
    let is_alert = message.ticket_id.is_none();
    let (title, text) = if is_alert { (why.into(), title) } else { (title, body) };
    let url = link(settings, message.ticket_id.as_ref());
    let (key, event) = (message.id.to_string(), occasion(&message));
    News { key, event, id: id.into(), is_alert, why: why.into(), heading, title, text, url }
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
