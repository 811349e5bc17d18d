//! A goal: a Ticket whose work is a plan of other Tickets.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::{HostId, TicketId};
use crate::why::Why;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Goal {
    /// Whether the ask wanted a plan. Otherwise the Ticket's worker has proposed one.
    pub is_asked: bool,
    /// The number of the latest plan. The first is 1.
    pub revision: u32,
    /// The numbers of the plans that were approved.
    pub approved: Vec<u32>,
    /// The latest plan, until it is approved.
    pub proposed: Option<Plan>,
    /// The number of the report that has the latest plan as text.
    pub plan_report: u32,
    /// That of the approved plan.
    pub summary: String,
    /// Each comes after all that it waits for.
    pub steps: Vec<FiledStep>,
    /// The results in its other projects, in the order in which they land. They are filed when all steps are in.
    pub parts: Vec<FiledStep>,
    /// By project.
    pub branches: BTreeMap<String, GoalBranch>,
    /// Whether all steps are in, so that the Ticket goes on like any other.
    pub is_gathered: bool,
    /// Every Ticket whose tokens have counted as the goal's.
    pub spenders: BTreeSet<TicketId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub summary: String,
    pub steps: Vec<PlanStep>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct PlanStep {
    pub id: String,
    pub title: String,
    pub text: String,
    /// The ids of the steps that must be in first.
    #[serde(default)]
    pub after: Vec<String>,
    /// The goal's own when unset.
    pub project: Option<String>,
    pub model: Option<String>,
}

/// A step of the approved plan, as the goal last saw it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FiledStep {
    pub id: String,
    pub title: String,
    pub after: Vec<String>,
    pub project: Option<String>,
    /// A digest of the step in its plan, by which a later plan keeps it.
    pub digest: String,
    /// Its latest attempt.
    pub ticket: TicketId,
    pub state: StepState,
    /// Why it has failed or is held.
    pub why: Option<Why>,
    /// Whether it has put a commit on the goal's branch.
    pub has_commit: bool,
}

codes! {
    "snake_case",
    /// Declared in the order in which a goal names them as what it waits for.
    #[derive(Default)]
    pub enum StepState {
        Failed,
        NeedsOperator,
        Working,
        Landing,
        Held,
        Queued,
        /// It waits for earlier steps.
        #[default]
        Waiting,
        /// It is in a plan that has not been approved.
        Proposed,
        Done,
        Skipped,
    }
}

/// The local branch on which a goal's steps in one project land.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GoalBranch {
    pub name: String,
    /// In whose repository it is.
    pub host: HostId,
    /// The base that it follows. It is the project's when unset.
    pub base: Option<String>,
}

/// What a Ticket knows of the goal that it works for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PartOf {
    pub goal: TicketId,
    /// Unset if it gathers the goal's steps in one project.
    pub step: Option<String>,
    /// Whether the goal goes on without it.
    pub is_skipped: bool,
    /// Whether the goal's pause, or its used-up budget, has paused it.
    pub is_paused_with_goal: bool,
}

impl Goal {
    pub fn members(&self) -> impl Iterator<Item = &FiledStep> {
        self.steps.iter().chain(&self.parts)
    }

    pub fn has_failure(&self) -> bool {
        self.members().any(|member| member.state == StepState::Failed)
    }
}

impl StepState {
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Done | Self::Skipped)
    }
}
