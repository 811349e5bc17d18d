//! What the panel reads from a store. The domain says which Tickets make a list, and the store only counts and pages.

use std::collections::BTreeMap;

use async_trait::async_trait;

use crate::records::assessment::Verdict;
use crate::records::channel::Outbound;
use crate::records::ids::HostId;
use crate::records::ticket::{Status, Ticket};
use crate::records::time::Timestamp;
use crate::store::error::StoreResult;

/// All that a list tells Tickets apart by, time aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TicketClass {
    pub test: bool,
    pub status: Status,
    /// Whether `needs` is set.
    pub needy: bool,
}

impl TicketClass {
    pub fn all() -> impl Iterator<Item = Self> {
        let statuses = [Status::Queued, Status::Running, Status::Done, Status::Failed, Status::Cancelled];
        let flags = [(false, false), (false, true), (true, false), (true, true)];
        statuses.into_iter().flat_map(move |status| flags.map(|(test, needy)| Self { test, status, needy }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Created,
    /// The later of `updated_at` and `ended_at`.
    Touched,
    /// A Ticket with no `ended_at` is in no such window.
    Ended,
}

/// The Tickets whose moment is at or after `from`, and before `until`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub moment: Moment,
    pub from: Timestamp,
    pub until: Timestamp,
}

impl Window {
    pub const EVER: Self = Self::touched_since(Timestamp(i64::MIN));

    pub const fn touched_since(from: Timestamp) -> Self {
        Self { moment: Moment::Touched, from, until: Timestamp(i64::MAX) }
    }
}

/// Latest first. Of two at the same time, the one inserted later is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Created,
    /// By the window's moment.
    Moment,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    pub offset: u32,
    pub limit: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub classes: Vec<TicketClass>,
    pub window: Window,
    /// Plain text that the id, the title, the whole request, the failure or the whole last report must hold. The case of
    /// ASCII letters does not matter.
    pub search: Option<String>,
    pub order: Order,
    pub slice: Slice,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BoardQuery {
    pub windows: Vec<Window>,
    pub listings: Vec<Listing>,
    /// Applies to the pending messages and to the dropped ones alike.
    pub backlog: Slice,
    /// The decisions from this time on are counted. None is when it is unset.
    pub decisions_from: Option<Timestamp>,
}

/// A slice, and the length of the whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Paged<T> {
    pub items: Vec<T>,
    pub total: u64,
}

/// A class with no Ticket is left out.
pub type Census = BTreeMap<TicketClass, u64>;

#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    /// One for each window.
    pub censuses: Vec<Census>,
    /// One for each listing.
    pub lists: Vec<Paged<Ticket>>,
    /// Every host's slots, in the order in which they were taken.
    pub slots: Vec<(HostId, Ticket)>,
    /// Newest first, without the dismissed ones.
    pub pending: Paged<Outbound>,
    pub dropped: Paged<Outbound>,
    /// A verdict that nobody got is left out.
    pub verdicts: BTreeMap<Option<Verdict>, u64>,
}

#[async_trait]
pub trait PanelStore: Send + Sync {
    /// All as of one moment, so that a count equals its list. Without a search, the cost follows the slices' ends and
    /// the windows' lengths in time, and not the number of Tickets. Decisions are counted in an index.
    async fn board(&self, query: BoardQuery) -> StoreResult<Board>;
}
