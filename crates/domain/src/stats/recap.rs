//! The short answer for a Router.

use concierge_ports::inbound::stats::{CountedResult, EndedResult, Figures, NeedyTicket, Shortlist};
use concierge_ports::records::ticket::{Hold, Need, Ticket};

use crate::text::redactor::Redactor;
use crate::ticket::{reports, view};

/// How many items each list shows.
const LISTED: usize = 6;
const QUESTION_CHARS: usize = 300;

pub fn shortlist<T, U>(all: Vec<T>, show: impl FnMut(T) -> U) -> Shortlist<U> {
    Shortlist { count: all.len(), first: all.into_iter().take(LISTED).map(show).collect() }
}

/// Questions come first and waiting results last, so that many results cannot push a question off the list.
pub fn needy(redactor: &Redactor, mut tickets: Vec<Ticket>) -> Shortlist<NeedyTicket> {
    tickets.sort_by_key(|ticket| (!ticket.has(Hold::Answer), ticket.needs == Some(Need::Result)));
    shortlist(tickets, |mut ticket| {
        ticket.title = redactor.line(&ticket.title);
        let asked = reports::last(&ticket).filter(|_| ticket.has(Hold::Answer));
        let question = asked.map(|report| redactor.clip(&report.summary, QUESTION_CHARS));
        NeedyTicket { line: view::line(&ticket), question }
    })
}

/// Landings come first, so that a schedule's many runs cannot push them off the list.
pub fn ended(mut results: Vec<CountedResult>) -> Shortlist<EndedResult> {
    results.sort_by_key(|result| result.outcome);
    shortlist(results, |CountedResult { id, title, title_note, outcome, .. }| EndedResult {
        id,
        title,
        title_note,
        outcome: outcome.in_words(),
    })
}

pub fn group(figures: Figures) -> String {
    format!("{}: {}", figures.name.as_deref().unwrap_or("(none)"), figures.in_words().join(" "))
}
