//! Finding Tickets by their words, state and dates.

use std::collections::BTreeMap;

use crate::records::ids::TicketId;
use crate::records::ticket::{Hold, Status, Ticket};
use crate::records::time::Timestamp;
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
    /// Of all, and not only of the slice.
    pub ids: Vec<TicketId>,
}
