//! A result's way from its branch to the base.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::{HostId, TicketId};
use crate::records::router::RouterId;
use crate::records::time::Timestamp;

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
    /// `Waiting` is for the operator's word. `Landing` is in the merge queue, or with a worker on its behalf.
    #[derive(Default)]
    pub enum LandingState { #[default] Waiting, Landing, Landed, Discarded }
}

/// What has become of a closed Ticket's result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Landing {
    pub state: LandingState,
    /// When it came into that state, which is its place in the queue.
    pub since: Timestamp,
    pub offer: Offer,
    /// Whether the operator has said `land`, which overrules what holds back `land: auto`.
    pub is_ordered: bool,
    /// The Router through which they said it.
    pub ordered_through: Option<RouterId>,
    /// How often it has gone to a worker since it entered the queue.
    pub rounds: u32,
    /// The Ticket of the worker that has it now.
    pub resolver: Option<TicketId>,
    /// How many turns it has had in the queue.
    pub turns: u32,
    /// The host on which it has its turn now.
    pub turn_on: Option<HostId>,
    pub candidate: Option<Candidate>,
    /// Set before the base is moved, and until it is known that it has or has not.
    pub is_moving: bool,
    /// The result's commit that last failed the queue's check.
    pub failed: Option<String>,
    /// The base's commit that failed it too, and when.
    pub red_base: Option<(String, Timestamp)>,
    pub delay: Option<Delay>,
    /// Why it does not go on, or how it ended.
    pub why: Option<String>,
    pub needs_operator: bool,
    /// The base's commit that has it.
    pub landed_at: Option<String>,
}

/// The commit that is to land: the Ticket's own, or that of the last worker who had it for the queue.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub ticket: TicketId,
    pub commit: String,
    /// In whose repository it is.
    pub host: HostId,
}

/// A result on top of the base, which has passed the check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    pub commit: String,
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
