//! Something that many Tickets need is away, and each Ticket's wait for it.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::{HostId, SessionId};
use crate::records::router::RouterId;
use crate::records::time::Timestamp;
use crate::why::Why;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    /// `provider/model`.
    Model(String),
    /// The `origin` of the project of that name.
    Remote(String),
    /// That project's entry in the config.
    Project(String),
}

/// A time in which a service takes no calls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outage {
    pub since: Timestamp,
    /// Hosts have keys, networks and configs of their own, so it holds only there.
    pub host: HostId,
    /// How many trials have failed, which sets the backoff.
    pub failures: u32,
    pub failed_at: Timestamp,
    pub trial_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

codes! { "snake_case",
    pub enum Certainty {
        /// A call has failed, and no trial has answered yet. Nothing that needs the service starts.
        Undecided,
        /// The trial was refused in words that may be about the trial alone. Only Tickets whose own calls failed wait.
        Doubted,
        Certain,
    }
}

/// From a failed call until the service is known to answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incident {
    pub service: Service,
    pub outage: Outage,
    pub certainty: Certainty,
    /// Why the latest call failed.
    pub detail: Why,
    /// How many Tickets' calls have failed.
    pub witnesses: u32,
    /// The Sessions that have been let call the model since. An answer to any other may be older than the failure.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub callers: BTreeSet<SessionId>,
    /// The Routers that are to hear of it. Empty once they have.
    pub audience: Vec<RouterId>,
    pub is_shown: bool,
}

/// Why a Ticket has the hold `provider` or `project`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    pub service: Service,
    pub why: Why,
    /// Set while a trial has yet to show whether the failure was the Ticket's own.
    pub setback: Option<Setback>,
    /// For a failure of its own: from when, and until when, it waits.
    pub rest: Option<(Timestamp, Timestamp)>,
}

/// How a Ticket's call failed, which says how often it is worth repeating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setback {
    /// A complaint about the request.
    Rejected,
    /// A fault on the other side.
    Unavailable,
    /// A rate limit or a remote, which may pass a small trial for a long time before it takes real work.
    Congested { retry_after: Option<Duration> },
}
