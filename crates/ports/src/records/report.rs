//! What a worker says about its Ticket.

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::TicketId;
use crate::records::time::Timestamp;

codes! { "snake_case",
    #[derive(Default)]
    pub enum ReportState { #[default] Progress, Done, Blocked, Failed }
}

/// Serialized, this is a Ticket's `last_report`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub state: ReportState,
    pub summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    pub at: Timestamp,
    /// Counts a Ticket's reports from one.
    pub number: u32,
    /// Where the whole text is, when `summary` and `next` are only its beginning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    /// Set when the worker will be resumed without an answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_s: Option<u64>,
    /// Whether a schedule's run is done and has nothing to tell.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub quiet: bool,
    /// For its pull request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

/// Work that a worker suggests, and that only the operator files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default, rename_all = "camelCase")]
pub struct FollowUp {
    pub text: String,
    pub filed_as: Option<TicketId>,
}
