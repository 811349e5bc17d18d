//! References: the short names by which a Session reads what was not passed inline.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use concierge_ports::records::ids::{BlobId, MessageId, ThreadKey, TicketId, TriggerId};
use concierge_ports::why::{self, Why};
use regex::Regex;

use crate::{limits, text};

/// How many references one text can cite.
const CITATIONS: usize = 50;
const KINDS: &str = "ticket:<id>, report:<ticket id>, file:<ticket id>/<path>, diff:<ticket id>, \
    check:<ticket id>, msg:<id>, blob:<id>, trigger:<id> or thread:<key>";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    Ticket(TicketId),
    /// The report of that number, or the latest.
    Report(TicketId, Option<u32>),
    /// A file or folder of that Ticket's result, or the list of them all.
    File(TicketId, Option<String>),
    Diff(TicketId),
    /// The log of that Ticket's check.
    Check(TicketId),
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
            let id = "[A-Za-z0-9-]{1,40}";
            // A path ends at a space or at punctuation, and the full stop after it is the sentence's.
            let path = r#"[^\s"'`<>()\[\],;:!?，。；：！？、（）“”「」]"#;
            let file = format!(r"file:t-{id}(?:/(?:{path}*[{path}&&[^.]])?)?");
            let other = format!("(?:(?:ticket|report|msg):t-|blob:blob-){id}(?:/[0-9]{{1,9}})?");
            text::pattern(&format!(r"(?-u:\b)(?:{file}|(?:diff|check):t-{id}|{other})"))
        });
        let found = CITATION.find_iter(text).filter(|found| !text::exceeds(found.as_str(), limits::NAME_CHARS));
        let distinct: BTreeSet<_> = found.filter_map(|found| found.as_str().parse().ok()).collect();
        distinct.into_iter().take(CITATIONS).collect()
    }
}

impl FromStr for Reference {
    type Err = Why;

    fn from_str(written: &str) -> Result<Self, Why> {
        let Some((kind, key)) = written.trim().split_once(':') else {
            return Err(why::reference_unrecognised(format!("{:?}", text::clip(written, 80)), KINDS));
        };
        Ok(match kind {
            "ticket" => Self::Ticket(key.into()),
            "report" => match key.rsplit_once('/').and_then(|(id, number)| Some((id, number.parse().ok()?))) {
                Some((id, number)) => Self::Report(id.into(), Some(number)),
                None => Self::Report(key.into(), None),
            },
            "file" => {
                let (id, path) = key.split_once('/').unwrap_or((key, ""));
                let path = path.trim_end_matches(|letter: char| letter == '/' || letter.is_whitespace());
                Self::File(id.trim_end().into(), Some(path.into()).filter(|_| !path.is_empty()))
            }
            "diff" => Self::Diff(key.into()),
            "check" => Self::Check(key.into()),
            "msg" => Self::Message(key.into()),
            "blob" => Self::Blob(key.into()),
            "thread" => Self::Thread(key.into()),
            "trigger" => Self::Trigger(key.into()),
            _ => return Err(why::reference_kind_unknown(format!("{:?}", text::clip(kind, 80)), KINDS)),
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ticket(id) => write!(out, "ticket:{id}"),
            Self::Report(id, None) => write!(out, "report:{id}"),
            Self::Report(id, Some(number)) => write!(out, "report:{id}/{number}"),
            Self::File(id, None) => write!(out, "file:{id}"),
            Self::File(id, Some(path)) => write!(out, "file:{id}/{path}"),
            Self::Diff(id) => write!(out, "diff:{id}"),
            Self::Check(id) => write!(out, "check:{id}"),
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

    #[test]
    fn a_cited_path_ends_where_the_prose_goes_on() {
        let text = "See file:t-1/out/a.v2.md. 见file:t-2/报告.md，和(file:t-3/), diff:t-4, check:t-5. Not file:///t-6.";
        let cited: Vec<_> = Reference::cited_in(text).iter().map(ToString::to_string).collect();
        assert_eq!(cited, ["file:t-1/out/a.v2.md", "file:t-2/报告.md", "file:t-3", "diff:t-4", "check:t-5"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_parses_prints_to_the_same_reference(written in r"(ticket|report|file|diff|check|msg|blob|thread|trigger|x)?:?\PC{0,12}(/[0-9]{1,11})?") {
            if let Ok(reference) = written.parse::<Reference>() {
                prop_assert_eq!(reference.to_string().parse(), Ok(reference));
            }
        }
    }
}
