//! The outcomes of trying a project, a Source or a destination from the command line.

use serde::{Deserialize, Serialize};

use crate::records::checkout::Stage;
use crate::records::ids::{SourceId, TicketId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectTrial {
    pub request: String,
    pub project: String,
    pub ok: bool,
    /// Up to the first that failed.
    pub steps: Vec<TrialStep>,
    /// What to mend.
    pub advice: Option<String>,
    /// The path of all that a failed command printed.
    pub log: Option<String>,
    /// The hosts and local ports that `setup` has reached on the base so far. Every Ticket of the project may reach them.
    pub hosts: Vec<String>,
    /// For each thing that the sandbox has refused, the line of config that grants it.
    pub refused: Vec<String>,
    /// The same for what the check has reached, and a Ticket from outside would be refused.
    pub refused_outside: Vec<String>,
    /// The scripts and the entries of manifests that are protected because `setup` and `check` run them.
    pub protected: Vec<String>,
    /// The globs of `protect` that match no file.
    pub unmatched: Vec<String>,
    /// If the check has failed: the `setup` that the repository's files suggest.
    pub proposed_setup: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrialStep {
    pub step: Stage,
    pub ok: bool,
    pub ms: u128,
    pub detail: String,
}

/// What one event of a sample body would do.
#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct EventPreview {
    pub id: String,
    pub thread: String,
    pub sender: Option<String>,
    /// `opens`, `reaches`, `cancels`, `assessed`, `nothing`, `duplicate`, `filtered` or `own`.
    pub outcome: String,
    pub reason: Option<String>,
    /// The open Tickets that it would reach or cancel.
    pub tickets: Vec<TicketId>,
    pub title: Option<String>,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct TestedDestination {
    pub destination: SourceId,
    pub ok: bool,
    pub answer: String,
}
