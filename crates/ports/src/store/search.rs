//! Finding Tickets by their words, state and dates, and Triggers by their text.

use std::collections::BTreeMap;

use crate::records::ids::{SourceId, TicketId};
use crate::records::ticket::{Hold, Status, Ticket};
use crate::records::time::Timestamp;
use crate::records::trigger::{Place, Trigger};
use crate::store::board::Slice;

/// A Ticket is found if it meets every condition that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Search {
    /// Plain texts. Each must be in the id, the title, the whole request, the failure or the whole last report. The
    /// case of ASCII letters does not matter.
    pub words: Vec<String>,
    /// Any status, if it is empty.
    pub statuses: Vec<Status>,
    pub only_needy: bool,
    pub hold: Option<Hold>,
    pub project: Option<String>,
    /// It last changed or ended then or later.
    pub since: Option<Timestamp>,
    /// It was created before then.
    pub until: Option<Timestamp>,
    pub order: SearchOrder,
    pub slice: Slice,
    /// Whether to fill [`Found::ids`].
    pub wants_ids: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SearchOrder {
    /// Those that need the operator, the running, the queued and the rest. In each, the latest to change is first.
    #[default]
    Pressing,
    Newest,
}

/// A slice of what was found and counts of it all, as of one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    pub tickets: Vec<Ticket>,
    pub by_status: BTreeMap<Status, u64>,
    pub needy: u64,
    /// Of all, and not only of the slice. It is empty unless the search wants it.
    pub ids: Vec<TicketId>,
}

/// Reads a Source's Triggers, newest first. Their text has no index, since that would slow intake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TriggerSearch {
    pub source: SourceId,
    /// Plain text in the id, the sender, the text or the reason. The case of ASCII letters does not matter.
    pub text: String,
    /// The first to read.
    pub from: Place,
    /// How many to read at most. All, if it is unset.
    pub reach: Option<u32>,
    /// Of those that match.
    pub slice: Slice,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FoundTriggers {
    pub triggers: Vec<Trigger>,
    /// Where the search goes on, unless it has come to the end.
    pub next: Option<Place>,
}
