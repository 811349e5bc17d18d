//! A goal as callers see it.

use serde::Serialize;
use ts_rs::TS;

use crate::records::goal::StepState;
use crate::records::ids::TicketId;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct GoalProgress {
    /// The number of its latest plan. It is 0 before the first.
    pub revision: u32,
    /// The steps that are in or were skipped.
    pub done: usize,
    pub total: usize,
    /// The one thing that it waits for, in a sentence. It is unset once the goal has ended.
    pub waits_for: Option<String>,
    /// The Ticket of the step that this names.
    pub step: Option<TicketId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PlanView {
    pub revision: u32,
    /// Whether `approve` would file the steps that are `proposed`.
    pub awaits_approval: bool,
    pub summary: String,
    /// Each comes after all that it waits for.
    pub steps: Vec<StepView>,
    /// The unfinished steps of the earlier plan that an approval would stop.
    pub dropped: Vec<StepView>,
    /// The results in its other projects, in the order in which they land before the goal's own.
    pub parts: Vec<StepView>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct StepView {
    pub id: String,
    pub title: String,
    /// Set for a step of a plan that has not been approved. After that, its Ticket has it.
    pub text: Option<String>,
    pub after: Vec<String>,
    pub project: Option<String>,
    pub model: Option<String>,
    pub state: StepState,
    pub ticket: Option<TicketId>,
    pub why: Option<String>,
}
