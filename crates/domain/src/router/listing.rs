//! Reading a Router's search, and wording each Ticket that it finds.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{ListQuery, ListedStatus};
use concierge_ports::inbound::views::listing::ListedTicket;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::store::board::Slice;
use concierge_ports::store::search::Search;
use concierge_ports::why;

use crate::concierge::days;
use crate::costs::lines;
use crate::landing::activity::Activities;
use crate::limits;
use crate::reference::Reference;
use crate::text::redactor::Redactor;
use crate::text::{self, SUMMARY_CHARS};
use crate::ticket::{reports, view};

const USUAL_ROWS: u32 = 10;
/// The largest page. It fits in a tool's result in any language.
const MOST_ROWS: u32 = 20;
const QUESTION_CHARS: usize = 400;

pub fn words(written: &str) -> Result<Vec<String>, Error> {
    limits::at_most("words", written, limits::SEARCH_CHARS)?;
    let words = written.split_whitespace().map(|word| word.trim_matches(['"', '\'', ',', '，', '“', '”']));
    Ok(words.filter(|word| !word.is_empty()).map(Into::into).collect())
}

pub fn search(clock: &dyn Clock, query: &ListQuery) -> Result<Search, Error> {
    let statuses = match query.status {
        None | Some(ListedStatus::NeedsOperator) => vec![],
        Some(ListedStatus::Open) => vec![Status::Queued, Status::Running],
        Some(ListedStatus::Queued) => vec![Status::Queued],
        Some(ListedStatus::Running) => vec![Status::Running],
        Some(ListedStatus::Done) => vec![Status::Done],
        Some(ListedStatus::Failed) => vec![Status::Failed],
        Some(ListedStatus::Cancelled) => vec![Status::Cancelled],
    };
    let [since, until] = days::span(clock, query.since.as_deref(), query.until.as_deref())?;
    let words = words(&query.words)?;
    Ok(Search {
        // With nothing but days and a project to go by, the cost is that of `concierge cost`, the assessor included.
        wants_ids: !words.is_empty() || query.status.is_some(),
        words,
        statuses,
        only_needy: query.status == Some(ListedStatus::NeedsOperator),
        project: query.project.clone(),
        since,
        until,
        slice: Slice { offset: query.offset, limit: query.limit.unwrap_or(USUAL_ROWS).clamp(1, MOST_ROWS) },
        ..Search::default()
    })
}

/// A model takes a bare empty list to mean that there is no work at all.
pub fn no_match_note(query: &ListQuery) -> Option<String> {
    let filters = [
        ("words", Some(query.words.trim().to_owned()).filter(|words| !words.is_empty())),
        ("status", query.status.map(|status| status.to_string())),
        ("project", query.project.clone()),
        ("since", query.since.clone()),
        ("until", query.until.clone()),
    ];
    let given: Vec<_> = filters.into_iter().filter_map(|(name, value)| Some(format!("{name} {:?}", value?))).collect();
    (!given.is_empty()).then(|| why::nothing_matches_filters(given.join(", ")).english())
}

pub fn row(
    settings: &Settings,
    clock: &dyn Clock,
    redactor: &Redactor,
    activities: &Activities,
    ticket: &Ticket,
) -> ListedTicket {
    let seen = view::ticket(settings, ticket);
    let line = view::line(ticket);
    let report = reports::last(ticket).filter(|report| seen.failure.as_ref() != Some(&report.summary));
    let room = if ticket.has(Hold::Answer) { QUESTION_CHARS } else { SUMMARY_CHARS };
    let cut = report.as_ref().filter(|report| report.read.is_some() || text::exceeds(&report.summary, room));
    let until = seen.not_before.map(|time| format!("It starts on {time}."));
    let why = seen.held_because.or(until).or(seen.landing.and_then(|landing| landing.why)).or(seen.failure);
    let in_queue = activities.in_words(&ticket.id).map(|why| redactor.why(&why, 2 * SUMMARY_CHARS));
    let changed_at = ticket.ended_at().map_or(ticket.updated_at, |at| at.max(ticket.updated_at));
    ListedTicket {
        title: redactor.clip(&ticket.title, 60),
        title_note: line.title_note,
        status: line.status,
        state: seen.state,
        check: seen.check,
        proof: seen.proof.as_ref().map(|proof| proof.finding),
        changes_old_tests: seen.proof.is_some_and(|proof| proof.old_tests.is_some()),
        preview: seen.preview.and_then(|preview| preview.url),
        actions: Vec::from_iter(seen.actions.iter().map(<&str>::from)).join(" "),
        goal: seen.goal.map(|goal| {
            let progress = why::goal_progress(goal.done, goal.total).english();
            redactor.clip(&format!("{progress} {}", goal.waits_for.unwrap_or_default()), 2 * SUMMARY_CHARS)
        }),
        part_of: seen.part_of,
        project: seen.project,
        at: changed_at.in_zone(clock.zone()).strftime("%a %F %R").to_string(),
        waits_for: seen.awaits,
        why: in_queue.or(why.map(|why| redactor.clip(&why, SUMMARY_CHARS))),
        needs_operator: ticket.needs.is_some(),
        read: cut
            .map(|report| report.read.clone().unwrap_or_else(|| Reference::Report(line.id.clone(), None).to_string())),
        summary: report.map(|report| redactor.clip(&report.summary, room)),
        landing: line.landing,
        cost: lines::in_words(seen.tokens, seen.cost.as_ref()),
        model: seen.model,
        id: line.id,
    }
}
