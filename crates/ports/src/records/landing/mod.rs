//! A result's way from its branch to the base.

mod stored;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::{CommitId, HostId, TicketId};
use crate::records::router::RouterId;
use crate::records::time::Timestamp;
use crate::why::Why;

codes! { "snake_case",
    /// Whether a project's results wait for the operator's word.
    #[derive(Default)]
    pub enum LandPolicy { #[default] Manual, Auto }
}

codes! { "snake_case",
    #[derive(Default)]
    pub enum LandAs { #[default] Squash, Merge, Rebase }
}

codes! { "snake_case",
    /// The name of a [`ResultState`]. `Landing` is in the merge queue, or with a worker on its behalf.
    #[derive(Default)]
    pub enum LandingState { #[default] Waiting, Landing, Landed, Discarded }
}

/// What has become of a closed Ticket's result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "stored::Stored", into = "stored::Stored")]
pub struct Landing {
    pub state: ResultState,
    /// When it came into that state, which is its place in the queue.
    pub since: Timestamp,
    pub offer: Offer,
    /// How often it has gone to a worker since it entered the queue.
    pub rounds: u32,
    /// How many turns it has had in the queue.
    pub turns: u32,
    pub candidate: Option<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResultState {
    /// It waits for the operator's word.
    Waiting {
        why: Option<Why>,
        /// Whether it was meant to land, and something has kept it from that.
        is_stuck: bool,
    },
    Queued(Entry),
    Landed {
        /// The base's commit that has it.
        commit: Option<CommitId>,
        /// Unset if the merge queue landed it.
        how: Option<Why>,
    },
    Discarded(Option<Why>),
}

/// A result's place in the merge queue.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub holder: Holder,
    /// Whether the operator has said `land`, which overrules what holds back `land: auto`.
    pub is_ordered: bool,
    /// The Router through which they said it.
    pub ordered_through: Option<RouterId>,
    /// Set before the base is moved, and until it is known that it has or has not.
    pub is_moving: bool,
    /// The result's commit that last failed the queue's check.
    pub failed: Option<CommitId>,
    /// The digest of what was tried when the base failed the check too, and when that was.
    pub red_base: Option<(String, Timestamp)>,
    pub delay: Option<Delay>,
    /// Why it does not go on.
    pub why: Option<Why>,
    /// Whether that has lasted long enough to need the operator.
    pub is_stuck: bool,
}

/// Who is working on a queued result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Holder {
    #[default]
    Nobody,
    /// It has its turn on this host.
    Host(HostId),
    /// The worker of this Ticket is bringing it up to date.
    Worker(TicketId),
}

impl Landing {
    pub fn new(state: ResultState, since: Timestamp, offer: Offer) -> Self {
        Self { state, since, offer, rounds: 0, turns: 0, candidate: None }
    }

    pub fn code(&self) -> LandingState {
        match self.state {
            ResultState::Waiting { .. } => LandingState::Waiting,
            ResultState::Queued(_) => LandingState::Landing,
            ResultState::Landed { .. } => LandingState::Landed,
            ResultState::Discarded(_) => LandingState::Discarded,
        }
    }

    pub fn entry(&self) -> Option<&Entry> {
        match &self.state {
            ResultState::Queued(entry) => Some(entry),
            _ => None,
        }
    }

    /// The host on which it has its turn now.
    pub fn turn_on(&self) -> Option<&HostId> {
        match &self.entry()?.holder {
            Holder::Host(host) => Some(host),
            _ => None,
        }
    }

    /// The Ticket of the worker that has it for the queue.
    pub fn resolver(&self) -> Option<&TicketId> {
        match &self.entry()?.holder {
            Holder::Worker(ticket) => Some(ticket),
            _ => None,
        }
    }

    /// Why it does not go on, or how it ended.
    pub fn why(&self) -> Option<&Why> {
        match &self.state {
            ResultState::Waiting { why, .. }
            | ResultState::Queued(Entry { why, .. })
            | ResultState::Landed { how: why, .. }
            | ResultState::Discarded(why) => why.as_ref(),
        }
    }

    /// Whether it was meant to land, and cannot without the operator.
    pub fn is_stuck(&self) -> bool {
        matches!(
            self.state,
            ResultState::Waiting { is_stuck: true, .. } | ResultState::Queued(Entry { is_stuck: true, .. })
        )
    }

    /// The base's commit that has it.
    pub fn landed_at(&self) -> Option<&CommitId> {
        match &self.state {
            ResultState::Landed { commit, .. } => commit.as_ref(),
            _ => None,
        }
    }
}

/// The commit that is to land: the Ticket's own, or that of the last worker who had it for the queue.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub ticket: TicketId,
    pub commit: CommitId,
    /// In whose repository it is.
    pub host: HostId,
}

/// A result on top of the base, which has passed the check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    pub commit: CommitId,
    /// A digest of all that it was made from and checked with.
    pub recipe: String,
}

/// Turns in a row that came to nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delay {
    pub since: Timestamp,
    /// How long after `since` the operator is told.
    pub patience: Duration,
    pub tries: u32,
    pub until: Timestamp,
}
