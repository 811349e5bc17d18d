//! A schedule: a request that is filed again at each of its times.

use serde::{Deserialize, Serialize};

use crate::records::ids::{ScheduleId, TicketId};
use crate::records::router::RouterId;
use crate::records::time::{LocalTime, Timestamp};
use crate::why::Why;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub id: ScheduleId,
    /// Tells it from a removed one with the same id, whose revisions were the same numbers.
    pub nonce: String,
    /// Rises by one with each write, starting at one.
    pub revision: u64,
    /// Its next due time, which may have passed. Unset while it is disabled.
    pub next_at: Option<Timestamp>,
    /// The run whose end it has yet to take note of.
    pub awaited: Option<TicketId>,
    pub state: ScheduleState,
}

/// A store keeps this as one JSON document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScheduleState {
    pub plan: Plan,
    /// The Router that added it, and hears of its runs. Unset for one from the command line.
    pub filer: Option<RouterId>,
    /// The latest due time that it has opened a Ticket for, or skipped.
    pub last_due: Option<Timestamp>,
    pub last_run: Option<TicketId>,
    pub last_done: Option<TicketId>,
    /// The due times that have found the last run open.
    pub skipped: u32,
    /// Failed runs in a row.
    pub failures: u32,
    /// Whether the last run is among those. It counts once, however often it is reopened.
    pub is_last_counted: bool,
    /// Why it has disabled itself.
    pub stopped_because: Option<Why>,
    /// The digest and the time of the tool call that last started a run.
    pub run_call: Option<(String, Timestamp)>,
}

/// What the operator asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub cron: String,
    /// An IANA name, so that all hosts read `cron` alike.
    pub zone: String,
    pub text: String,
    pub project: Option<String>,
    /// As `provider/model`.
    pub model: Option<String>,
}

/// What a Ticket knows of the schedule that opened it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScheduledRun {
    pub schedule: ScheduleId,
    /// Unset for a run that the operator started.
    pub due: Option<LocalTime>,
    /// The last run, and the last that was done if that is another.
    pub earlier: Vec<TicketId>,
    /// Whether nobody is waiting to hear how it ends.
    pub may_end_quietly: bool,
}
