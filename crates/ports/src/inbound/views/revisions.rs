//! A result as a whole: its revisions, what it builds on, and what it has cost.

use serde::Serialize;
use ts_rs::TS;

use crate::inbound::views::cost::Cost;
use crate::inbound::views::evidence::ProofView;
use crate::inbound::views::state::State;
use crate::records::comment::LineComment;
use crate::records::ids::{CommitId, TicketId};
use crate::records::result::Changes;
use crate::records::tokens::Tokens;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WholeResult {
    /// Oldest first. It is empty until the first Ticket is done.
    pub revisions: Vec<RevisionView>,
    /// The Ticket that has the newest revision or is making the next.
    pub newest: TicketId,
    /// The results that have to land first. `land` brings them along.
    pub builds_on: Vec<Prerequisite>,
    /// If it has landed: the later results that were built on it, and have landed too.
    pub built_on_it: Vec<Prerequisite>,
    /// Of all its revisions with their reviews and conflicts.
    pub tokens: Tokens,
    pub cost: Option<Cost>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RevisionView {
    /// The first is 1.
    pub number: usize,
    pub ticket: TicketId,
    pub commit: CommitId,
    /// Whether a worker made it to bring the result up to date for the merge queue.
    pub is_for_queue: bool,
    /// The comments that asked for it.
    pub comments: Vec<LineComment>,
    pub proof: Option<ProofView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Prerequisite {
    pub id: TicketId,
    pub title: String,
    pub state: State,
}

/// How the files of two revisions differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Comparison {
    pub changes: Changes,
    pub diff: String,
}

/// Two revisions, by their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RevisionPair {
    /// The revision before `to` when unset.
    pub from: Option<usize>,
    /// The newest when unset.
    pub to: Option<usize>,
}
