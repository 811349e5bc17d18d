//! A result's way from its branch to the base.

mod stored;

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::{CommitId, HostId, TicketId};
use crate::records::proof::Proof;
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
    pub enum LandingState { #[default] Waiting, Landing, Landed, Discarded, BeingRevised, Revised, Reverted }
}

/// What has become of a closed Ticket's result. Of a result's revisions, only the newest can land.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "stored::Stored", into = "stored::Stored")]
pub struct Landing {
    pub state: ResultState,
    /// When it came into that state, which is its place in the queue.
    pub since: Timestamp,
    /// The newest revision.
    pub offer: Revision,
    /// The revisions before it, oldest first.
    pub earlier: Vec<Revision>,
    /// The other Tickets that have worked on the result, whether or not they made a revision.
    pub workers: Vec<TicketId>,
    /// The merge queue's last check of it.
    pub latest_check: Option<QueueCheck>,
    /// Set if a check of it in the queue failed, and passed when it was run again.
    pub flake: Option<Why>,
    /// How often it has gone to a worker since it entered the queue.
    pub rounds: u32,
    /// How many turns it has had in the queue.
    pub turns: u32,
    pub candidate: Option<Candidate>,
    /// The proof of the newest revision, if a worker for the merge queue has made that.
    pub proof: Option<Proof>,
    /// The latest Ticket that was filed to revert it.
    pub revert: Option<TicketId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "a Ticket keeps its whole landing in a box")]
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
        /// Where the base was before, if the merge queue has moved it.
        from: Option<CommitId>,
        /// Unset if the merge queue landed it.
        how: Option<Why>,
    },
    /// It has landed, and was taken off the base again.
    Reverted {
        commit: Option<CommitId>,
        from: Option<CommitId>,
        why: Why,
    },
    Discarded(Option<Why>),
    /// It was sent back, and that Ticket is making the next revision.
    BeingRevised(TicketId),
    /// That Ticket has made the next revision, and has the result's record now.
    Revised(TicketId),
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
    pub behind: Option<Behind>,
    /// The later result whose `land` has queued this one.
    pub brought_by: Option<TicketId>,
    /// Whether it is kept out of batches, because the base could not be moved to one that held it.
    pub goes_alone: bool,
    /// The check that is running for it.
    pub checking: Option<QueueCheck>,
    pub conflicts: Conflicts,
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
    /// It is in the batch of that Ticket's result, which has the turn.
    Batch(TicketId),
    /// The worker of this Ticket is bringing it up to date.
    Worker(TicketId),
}

/// What a queued result has to let go first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Behind {
    /// A result that it builds on.
    Result(TicketId),
    /// The open Ticket that is to bring it along.
    Dependent(TicketId),
    /// A result whose conflict is in files that this one changes too.
    Conflict(TicketId),
}

/// What the workers for a queued result have been given so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conflicts {
    /// The files in which it has conflicted with the base.
    pub files: BTreeSet<String>,
    /// The base's commit that the last worker was to merge.
    pub base: Option<CommitId>,
    /// How many workers have failed to make it go with the base that they were given.
    pub failures: u32,
}

/// A run of the project's check in the merge queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueCheck {
    /// The Ticket beside whose clone the log is kept.
    pub ticket: TicketId,
    pub commit: CommitId,
    /// False while it is running.
    pub passed: bool,
}

/// What a Ticket knows of the result that it revises.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revises {
    /// The Ticket that had the result's record.
    pub ticket: TicketId,
    /// The revisions so far, oldest first.
    pub revisions: Vec<Revision>,
    pub workers: Vec<TicketId>,
    /// The result's state when it was sent back.
    pub was: LandingState,
    /// Whether the operator had said `land` by then.
    pub was_ordered: bool,
}

impl Landing {
    pub fn new(state: ResultState, since: Timestamp, offer: Revision) -> Self {
        Self {
            state,
            since,
            offer,
            earlier: Vec::new(),
            workers: Vec::new(),
            latest_check: None,
            flake: None,
            rounds: 0,
            turns: 0,
            candidate: None,
            proof: None,
            revert: None,
        }
    }

    pub fn code(&self) -> LandingState {
        match self.state {
            ResultState::Waiting { .. } => LandingState::Waiting,
            ResultState::Queued(_) => LandingState::Landing,
            ResultState::Landed { .. } => LandingState::Landed,
            ResultState::Reverted { .. } => LandingState::Reverted,
            ResultState::Discarded(_) => LandingState::Discarded,
            ResultState::BeingRevised(_) => LandingState::BeingRevised,
            ResultState::Revised(_) => LandingState::Revised,
        }
    }

    pub fn entry(&self) -> Option<&Entry> {
        match &self.state {
            ResultState::Queued(entry) => Some(entry),
            _ => None,
        }
    }

    /// All of its revisions, oldest first.
    pub fn revisions(&self) -> impl Iterator<Item = &Revision> {
        self.earlier.iter().chain([&self.offer])
    }

    /// The Ticket that makes, or has made, the next revision.
    pub fn reviser(&self) -> Option<&TicketId> {
        match &self.state {
            ResultState::BeingRevised(by) | ResultState::Revised(by) => Some(by),
            _ => None,
        }
    }

    /// Whether it is being checked or merged, alone or in a batch.
    pub fn has_turn(&self) -> bool {
        self.entry().is_some_and(|entry| matches!(entry.holder, Holder::Host(_) | Holder::Batch(_)))
    }

    /// The host on which it has its turn now. Of a batch, only the first result has one.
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
            ResultState::Reverted { why, .. } => Some(why),
            ResultState::BeingRevised(_) | ResultState::Revised(_) => None,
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
            ResultState::Landed { commit, .. } | ResultState::Reverted { commit, .. } => commit.as_ref(),
            _ => None,
        }
    }

    /// Where the base was before the merge queue moved it to the result.
    pub fn landed_from(&self) -> Option<&CommitId> {
        match &self.state {
            ResultState::Landed { from, .. } | ResultState::Reverted { from, .. } => from.as_ref(),
            _ => None,
        }
    }

    /// Whether it has been on the base, even if it was reverted since.
    pub fn has_landed(&self) -> bool {
        matches!(self.state, ResultState::Landed { .. } | ResultState::Reverted { .. })
    }
}

/// One version of a result: that of its first Ticket, of one that continued it, or of a worker for the merge queue.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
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
    /// The commit that it was put on.
    #[serde(default)]
    pub from: Option<CommitId>,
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

/// What a Ticket knows of the landed result that it takes back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reverts {
    /// The Ticket that has the result's record.
    pub ticket: TicketId,
    /// The operator's words.
    pub reason: Option<String>,
}
