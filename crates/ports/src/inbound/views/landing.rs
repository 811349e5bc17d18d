//! Results on their way to the base.

use serde::Serialize;

use crate::records::ids::{CommitId, TicketId};
use crate::records::landing::LandingState;
use crate::records::time::Timestamp;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct LandingView {
    pub state: LandingState,
    pub since: Timestamp,
    pub base: Option<String>,
    /// Why it does not go on, or how it ended.
    pub why: Option<String>,
    /// Its place in its project's merge queue. The first is 1.
    pub place: Option<usize>,
    /// What the queue does with it or waits for. This includes `why`.
    pub activity: Option<String>,
    /// The output of a check in the queue that failed and then passed.
    pub flake: Option<String>,
    /// The Ticket of the worker that has it for the queue.
    pub with_worker: Option<TicketId>,
    /// How often it has gone to one.
    pub rounds: u32,
    /// The base's commit that has it.
    pub commit: Option<CommitId>,
    /// The latest Ticket that was filed to revert it.
    pub revert: Option<TicketId>,
    /// Whether neither a check nor a reviewer has passed it.
    pub unchecked: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResultLine {
    pub id: TicketId,
    pub title: String,
    /// The marker sentence, if the title came from outside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title_note: Option<&'static str>,
    /// Whether it is being checked or merged at this moment.
    pub has_turn: bool,
    pub needs_operator: bool,
    #[serde(flatten)]
    pub landing: LandingView,
}

/// A project's results that have neither landed nor been discarded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct MergeQueue {
    pub project: String,
    /// In their order.
    pub landing: Vec<ResultLine>,
    /// Oldest first.
    pub waiting: Vec<ResultLine>,
}
