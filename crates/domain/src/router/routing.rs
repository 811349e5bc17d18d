//! Whether a request belongs to an open Ticket. A wrong join loses a job and a wrong split only costs a slot.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use concierge_ports::records::ticket::{Artefact, Hold, Origin, Subscription, Ticket};
use regex::Regex;

use crate::projects::project;
use crate::text;
use crate::ticket::artefact;

/// How many Tickets are compared with a request. If that many share its artefacts, none stands out.
pub const CANDIDATES: u32 = 200;
const QUOTED_SOURCES: usize = 16;

/// The `<kind>:<instance>:` beginnings of the Thread keys that the text may quote.
pub fn thread_prefixes(text: &str) -> BTreeSet<&str> {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?:thread:)?([a-z][a-z0-9_-]*:[^\s:/]+:)"));
    PREFIX.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).take(QUOTED_SOURCES).collect()
}

pub fn quotes(text: &str, subscription: &Subscription) -> bool {
    let key = subscription.thread_key.as_str();
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    text.match_indices(key).any(|(at, _)| {
        let (before, rest) = text.split_at(at);
        let mut after = rest.split_at(key.len()).1.chars();
        let goes_on = match after.next() {
            Some(':' | '.' | '/' | '#') => after.next().is_some_and(is_word),
            Some(next) => is_word(next) || next.is_alphanumeric() && !key.ends_with(|last: char| last.is_ascii()),
            None => false,
        };
        !goes_on && !before.ends_with(is_word)
    })
}

/// The one Ticket that every artefact of the request points to, among those that share a key with it.
pub fn by_artefact<'a>(wanted: &[Artefact], project: Option<&str>, candidates: &'a [Ticket]) -> Option<&'a Ticket> {
    if wanted.len() > artefact::MOST || candidates.len() >= CANDIDATES as usize {
        return None;
    }
    let names = |ticket: &Ticket, one: &Artefact| ticket.state.artefacts.iter().any(|had| artefact::covers(had, one));
    let is_concrete = |one: &&Artefact| match one {
        Artefact::Item(_) => true,
        // Each job on a project has a clone and a branch of its own, so many can change one file.
        Artefact::File(_) => project.is_none(),
        Artefact::Directory(_) => false,
    };
    let concrete: Vec<_> = wanted.iter().filter(is_concrete).collect();
    let mut touched = candidates
        .iter()
        .filter(|ticket| ticket.origin != Origin::Source && project::name(ticket) == project)
        .filter(|ticket| concrete.iter().any(|one| names(ticket, one)));
    let only = touched.next().filter(|_| touched.next().is_none())?;
    // The request would wait for a time that was not meant for it, or be taken for a part of a routine.
    if only.has(Hold::NotBefore) || only.state.scheduled.is_some() || only.state.goal.is_some() {
        return None;
    }
    wanted.iter().all(|one| names(only, one) && artefact::is_within_reach(&only.state.artefacts, one)).then_some(only)
}

#[cfg(test)]
mod tests {
    use concierge_ports::records::time::Timestamp;

    use super::*;

    #[test]
    fn a_thread_key_is_quoted_only_as_a_whole_token() {
        let thread_key = "github:gh:o/r#1".into();
        let followed =
            Subscription { ticket_id: "t".into(), thread_key, origin: Origin::Source, created_at: Timestamp(0) };
        for text in ["github:gh:o/r#1", "see (github:gh:o/r#1).", "见github:gh:o/r#1的评论", "thread:github:gh:o/r#1"]
        {
            assert!(quotes(text, &followed), "{text}");
            assert_eq!(thread_prefixes(text), ["github:gh:"].into(), "{text}");
        }
        for text in ["github:gh:o/r#12", "xgithub:gh:o/r#1", "github:gh:o/r#1.5", "#1"] {
            assert!(!quotes(text, &followed), "{text}");
        }
    }
}
