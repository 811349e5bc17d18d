//! References: the short names by which a Session reads what was not passed inline.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use concierge_ports::records::ids::{BlobId, MessageId, ThreadKey, TicketId, TriggerId};
use regex::Regex;

use crate::text;

/// How many references one text can cite.
const CITATIONS: usize = 50;
const KINDS: &str = "ticket:<id>, report:<ticket id>, msg:<id>, blob:<id>, trigger:<id> or thread:<key>";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    Ticket(TicketId),
    /// The report of that number, or the latest.
    Report(TicketId, Option<u32>),
    Message(MessageId),
    Blob(BlobId),
    Thread(ThreadKey),
    Trigger(TriggerId),
}

impl Reference {
    pub fn ticket(id: &TicketId) -> Self {
        Self::Ticket(id.clone())
    }

    /// The references that a text mentions.
    pub fn cited_in(text: &str) -> BTreeSet<Self> {
        static CITATION: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(r"(?-u:\b)(?:(?:ticket|report|msg):t-|blob:blob-)[A-Za-z0-9-]{1,40}(?:/[0-9]{1,9})?")
        });
        let distinct: BTreeSet<_> = CITATION.find_iter(text).filter_map(|found| found.as_str().parse().ok()).collect();
        distinct.into_iter().take(CITATIONS).collect()
    }
}

impl FromStr for Reference {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let Some((kind, key)) = written.trim().split_once(':') else {
            return Err(format!("unrecognised reference {:?}; write {KINDS}", text::clip(written, 80)));
        };
        Ok(match kind {
            "ticket" => Self::Ticket(key.into()),
            "report" => match key.rsplit_once('/').and_then(|(id, number)| Some((id, number.parse().ok()?))) {
                Some((id, number)) => Self::Report(id.into(), Some(number)),
                None => Self::Report(key.into(), None),
            },
            "msg" => Self::Message(key.into()),
            "blob" => Self::Blob(key.into()),
            "thread" => Self::Thread(key.into()),
            "trigger" => Self::Trigger(key.into()),
            _ => return Err(format!("unknown reference kind {:?}; write {KINDS}", text::clip(kind, 80))),
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ticket(id) => write!(out, "ticket:{id}"),
            Self::Report(id, None) => write!(out, "report:{id}"),
            Self::Report(id, Some(number)) => write!(out, "report:{id}/{number}"),
            Self::Message(id) => write!(out, "msg:{id}"),
            Self::Blob(id) => write!(out, "blob:{id}"),
            Self::Thread(key) => write!(out, "thread:{key}"),
            Self::Trigger(id) => write!(out, "trigger:{id}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_key_keeps_its_colons() {
        assert_eq!(" thread:webhook:a:b ".parse(), Ok(Reference::Thread("webhook:a:b".into())));
        assert_eq!("report:t-1/2".parse(), Ok(Reference::Report("t-1".into(), Some(2))));
    }

    #[test]
    fn citations_are_found_in_prose() {
        let cited = Reference::cited_in("见blob:blob-1a2b3c4d。See (report:t-9/2), not xticket:t-1 or blob:https://a.");
        let expected = [Reference::Blob("blob-1a2b3c4d".into()), Reference::Report("t-9".into(), Some(2))];
        assert_eq!(cited, expected.into());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_parses_prints_to_the_same_reference(written in r"(ticket|report|msg|blob|thread|trigger|x)?:?\PC{0,12}(/[0-9]{1,11})?") {
            if let Ok(reference) = written.parse::<Reference>() {
                prop_assert_eq!(reference.to_string().parse(), Ok(reference));
            }
        }
    }
}
