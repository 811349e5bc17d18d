//! Which of a destination's waiting messages go out as one, when, and in what words.

use std::time::Duration;

use concierge_ports::outbound::notifier::{Bulletin, News};
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::destination::{Format, Occasion};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::{self, Why};
use serde::Deserialize;

use crate::change::result;
use crate::sources::delivery;
use crate::text;
use crate::ticket::reports;

/// How many one message stands for.
const ITEMS: u32 = 200;
/// More would leave too little room for each to be answered.
const QUESTIONS: usize = 3;
/// How long the first waits for others.
const GATHERING: Duration = Duration::from_secs(2);

/// How many waiting messages go out in one request.
pub fn most_items(format: Format) -> u32 {
    match format {
        Format::Bulletin(_) => ITEMS,
        Format::SingleItem => 1,
    }
}

/// `last` is when the destination was last sent to. A clock that was set back holds nothing up.
pub fn due(format: Format, first: &Outbound, last: Timestamp, now: Timestamp) -> Timestamp {
    // An item that goes alone has no others to wait for.
    let Format::Bulletin(kind) = format else { return delivery::due(first, now) };
    let is_fresh = first.revision == 0 && first.created_at <= now;
    let gathered = delivery::due(first, now) + if is_fresh { GATHERING } else { Duration::ZERO };
    if now < last { gathered } else { gathered.max(last + kind.rest()) }
}

fn is_question(message: &Outbound) -> bool {
    message.address["why"] == "blocked"
}

fn occasion(message: &Outbound) -> Occasion {
    Occasion::deserialize(&message.address["event"]).unwrap_or(Occasion::NeedsYou)
}

/// The most urgent first.
pub fn select(mut waiting: Vec<Outbound>, now: Timestamp) -> Vec<Outbound> {
    waiting.retain(|message| delivery::due(message, now) <= now);
    waiting.sort_by_key(|message| (!is_question(message), occasion(message), message.created_at));
    let questions = waiting.iter().take_while(|message| is_question(message)).count();
    waiting.drain(questions.min(QUESTIONS)..questions);
    waiting
}

fn heading(occasion: Occasion, why: &str) -> [&'static str; 2] {
    match (occasion, why) {
        (Occasion::NeedsYou, "blocked") => ["Question", "等你回复"],
        (Occasion::NeedsYou, "failed") => ["Failed", "失败"],
        (Occasion::NeedsYou, "budget") => ["Out of budget", "预算已用完"],
        (Occasion::NeedsYou, "stale") => ["Idle too long", "搁置已久"],
        (Occasion::NeedsYou, "dependency") => ["A prerequisite failed", "前置工单未完成"],
        (Occasion::NeedsYou, "red_base") => ["The base fails the check", "基准未通过检查"],
        (Occasion::NeedsYou, "review") => ["The review did not approve it", "审查未通过"],
        (Occasion::NeedsYou, "ci_change") => ["Changes CI definitions", "改动了 CI 配置"],
        (Occasion::NeedsYou, "isolation") => ["Cannot be isolated in full", "无法完全隔离"],
        (Occasion::NeedsYou, "landing") => ["Has not landed", "尚未合入"],
        (Occasion::NeedsYou, _) => ["Needs you", "需要你处理"],
        (Occasion::ReadyToReview, _) => ["Ready to review", "待审阅"],
        (Occasion::Done, _) => ["Done", "已完成"],
        (Occasion::Landed, _) => ["Landed", "已合入"],
    }
}

/// The result or the question. One that has been answered meanwhile is left out.
pub fn said(ticket: &Ticket, message: &Outbound) -> Option<String> {
    match message.address["why"].as_str()? {
        "failed" => ticket.failure(),
        "ci_change" => crate::change::ci_change::why_held(ticket).map(|why| why.english()),
        "isolation" => Some(why::isolation_not_accepted().english()),
        "landing" => ticket.state.landing.as_ref()?.why().map(Why::english),
        "blocked" => reports::last(ticket).filter(|last| last.state == ReportState::Blocked).map(|last| last.summary),
        _ => reports::last(ticket).filter(|_| ticket.status() == Status::Done).map(|last| last.summary),
    }
}

/// The address of the Ticket's page, or else of the panel.
pub fn link(settings: &Settings, ticket: Option<&TicketId>) -> Option<String> {
    let panel = format!("{}/#concierge", settings.public_url.as_ref()?.trim_end_matches('/'));
    Some(match ticket {
        Some(ticket) => format!("{panel}/{ticket}"),
        None => panel,
    })
}

/// `message` and `said` are fit to leave this machine.
pub fn news(settings: &Settings, message: Outbound, ticket: Option<&Ticket>, said: String) -> News {
    let title = message.text.clone();
    let [id, why] = ["id", "why"].map(|key| message.address[key].as_str().unwrap_or_default());
    let language = usize::from(text::wants_chinese(settings.language, &title));
    let is_unchecked = ticket.is_some_and(|ticket| ticket.status() == Status::Done && result::is_unchecked(ticket));
    let label = if is_unchecked { [" (unchecked)", "（未经检查）"][language] } else { "" };
    let heading = format!("{}{label}", heading(occasion(&message), why)[language]);
    // An alert is one long sentence.
    let is_alert = message.ticket_id.is_none();
    let (title, text) = if is_alert { (why.into(), title) } else { (title, said) };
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
