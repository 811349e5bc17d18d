//! Tickets and their workers, as the panel shows them.

use serde::Serialize;
use ts_rs::TS;

use crate::codes;
use crate::inbound::panel_query::{List, PanelAction};
use crate::inbound::views::cost::Cost;
use crate::inbound::views::evidence::{PreviewView, ProofView};
use crate::inbound::views::goals::GoalProgress;
use crate::inbound::views::landing::LandingView;
use crate::inbound::views::state::{CheckState, State};
use crate::records::checkout::Stage;
use crate::records::ids::{CommitId, HostId, SessionId, TicketId};
use crate::records::report::ReportState;
use crate::records::review::ReviewVerdict;
use crate::records::ticket::{Hold, Need, Priority, Status};
use crate::records::time::Timestamp;
use crate::records::tokens::Tokens;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TicketRow {
    pub id: TicketId,
    pub title: String,
    pub status: Status,
    pub state: State,
    /// The holds that stop it. `holds` also has the name of a step that needs no slot.
    pub held_by: Vec<Hold>,
    /// The status, with `done` as `completed`.
    pub bucket: &'static str,
    pub report: Option<ReportState>,
    pub summary: Option<String>,
    pub detail: Option<ReportDetail>,
    pub evidence: Vec<String>,
    pub rounds: u32,
    pub blocked_retries: u32,
    pub failure: Option<String>,
    pub leads: Vec<String>,
    pub reopened_from: Option<TicketId>,
    pub reopened_as: Option<TicketId>,
    pub continues: Option<TicketId>,
    pub nudged_at: Option<Timestamp>,
    pub needs: Option<Need>,
    pub attention: bool,
    pub test: bool,
    /// Which of `attention`, `all` and `test` have it.
    pub lists: Vec<List>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// When its worker was last seen to advance.
    pub active_at: Option<Timestamp>,
    pub holds: Vec<Hold>,
    pub held_because: Option<String>,
    pub commit_to_accept: Option<CommitId>,
    pub waits_for: Option<Stage>,
    pub resumes_at: Option<Timestamp>,
    pub after: Vec<TicketId>,
    pub priority: Priority,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub unchecked: Option<String>,
    pub protected: Vec<String>,
    pub pull_request: Option<String>,
    pub link: Option<String>,
    pub host: Option<HostId>,
    /// The Source through which it came.
    pub source: Option<String>,
    /// The worker's Session, if it is on this host.
    pub session_id: Option<SessionId>,
    pub tokens: Tokens,
    pub cost: Option<Cost>,
    pub model: Option<String>,
    /// The models that could not finish it.
    pub earlier_models: Vec<String>,
    /// What may be done to it here. Empty while the panel is read-only.
    pub actions: Vec<PanelAction>,
    /// What its state allows, whether or not the panel is read-only.
    pub possible: Vec<PanelAction>,
    /// Unset unless it is on a project.
    pub check: Option<CheckState>,
    pub proof: Option<ProofView>,
    pub preview: Option<PreviewView>,
    /// The Ticket whose landed result it takes back.
    pub reverts: Option<TicketId>,
    pub goal: Option<GoalProgress>,
    /// The goal that it works for.
    pub part_of: Option<TicketId>,
    pub verdict: Option<ReviewVerdict>,
    pub landing: Option<LandingView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ReportDetail {
    pub state: ReportState,
    pub next: Option<String>,
    pub workspace: Option<String>,
    pub at: Timestamp,
}

codes! { "snake_case",
    pub enum Doing {
        Starting,
        /// One of the slow steps around a project.
        Stage,
        Thinking,
        Tool,
        /// Its turn is over, but a job or a subagent is running.
        Background,
        Idle,
        Stopping,
        /// It runs on another host, or the Harness did not say.
        Unknown,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WorkerRow {
    pub id: TicketId,
    /// A test Ticket shows only that it takes a slot, so it has no title and no summary here.
    pub title: Option<String>,
    pub summary: Option<String>,
    pub host: HostId,
    pub session_id: Option<SessionId>,
    pub doing: Doing,
    pub tool: Option<String>,
    pub stage: Option<Stage>,
    pub active_at: Timestamp,
    pub tokens: Tokens,
    pub cost: Option<Cost>,
}

/// What a Ticket's row leaves out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct TicketTimeline {
    /// Unset until it has started.
    pub directory: Option<String>,
    /// Oldest first.
    pub timeline: Vec<TimelineEntry>,
    /// Whether earlier entries were left out.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct TimelineEntry {
    pub at: Timestamp,
    /// `request`, `message/<role>`, `report/<state>`, or a kind of the log.
    pub kind: String,
    pub text: Option<String>,
}
