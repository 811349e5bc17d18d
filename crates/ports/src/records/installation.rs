//! What holds for the whole installation rather than for one Ticket.

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::HostId;
use crate::records::time::Timestamp;

/// One row. Before its first write it reads as the default, with revision zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Installation {
    pub revision: u64,
    pub state: InstallationState,
}

/// A store keeps this as one JSON document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InstallationState {
    /// Since when the operator has paused all work.
    pub paused_at: Option<Timestamp>,
    /// The latest one, which may be over.
    pub outage: Option<Outage>,
    /// A day, by its start, and what had been spent on it when the operator granted more.
    pub daily_forgiven: Option<(Timestamp, u64)>,
}

impl InstallationState {
    pub fn ongoing_outage(&self) -> Option<&Outage> {
        self.outage.as_ref().filter(|outage| outage.ended_at.is_none())
    }
}

/// A time in which the model's provider takes no calls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outage {
    pub since: Timestamp,
    /// Where a call last failed. Hosts have keys of their own, so only a trial there can end it.
    pub host: HostId,
    /// How many calls have failed, which sets the backoff.
    pub failures: u32,
    pub failed_at: Timestamp,
    pub trial_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

/// Something other than a Ticket that needs the operator. It stands until its cause is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Alert {
    /// Names the cause, so that raising it again adds nothing.
    pub id: String,
    /// A stable English code.
    pub why: String,
    /// What is wrong, and how to mend it.
    pub detail: String,
    pub raised_at: Timestamp,
}

/// What a cheap look at the database shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pulse {
    pub tickets: u64,
    /// Where the database is. It holds no secret.
    pub location: String,
}

codes! { "camelCase",
    /// What is counted since an engine's start.
    pub enum Tally { Received, Filtered, OwnDropped, Accepted, Ignored, Deferred }
}
