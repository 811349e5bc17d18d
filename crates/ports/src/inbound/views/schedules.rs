//! Schedules as callers see them. A time in words is local to its schedule, and begins with its weekday.

use serde::Serialize;

use crate::records::ids::{ScheduleId, SessionId, TicketId};
use crate::records::ticket::Status;
use crate::records::time::Timestamp;
use crate::why::{InEnglish, Why};

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ScheduleView {
    pub id: ScheduleId,
    pub cron: String,
    pub tz: String,
    pub text: String,
    pub project: Option<String>,
    pub model: Option<String>,
    pub enabled: bool,
    #[serde(serialize_with = "serde_with::As::<Option<InEnglish>>::serialize")]
    pub stopped_because: Option<Why>,
    /// Its next three times. The first may have passed, and is then being caught up.
    pub next: Vec<String>,
    pub next_at: Option<Timestamp>,
    /// Failed runs in a row.
    pub failures: u32,
    pub last_run: Option<RunView>,
    /// The Router Session that hears of its runs.
    pub tells: SessionId,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RunView {
    pub ticket_id: TicketId,
    pub status: Status,
    pub opened: String,
    pub opened_at: Timestamp,
    pub summary: Option<String>,
    /// Whether it ended with nothing to tell.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub quiet: bool,
    /// The due times that have found it open.
    pub skipped: u32,
}

/// A schedule in a few words, so that a list of them all fits into one answer.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ScheduleLine {
    pub id: ScheduleId,
    pub cron: String,
    pub text: String,
    /// A time, `disabled` or `stopped`.
    pub next: String,
    /// Its Ticket and that one's status.
    pub last_run: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Scheduled {
    pub message: String,
    /// The Ticket that `run` has opened.
    pub ticket_id: Option<TicketId>,
    /// For `list` with an id.
    pub schedule: Option<ScheduleView>,
    /// For `list` without one.
    pub schedules: Option<Vec<ScheduleLine>>,
    /// After any other action that leaves it enabled: its next three times.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<String>,
}
