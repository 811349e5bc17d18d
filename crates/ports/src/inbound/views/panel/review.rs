//! A Ticket's own page, and the work that waits to be reviewed or to land.

use serde::Serialize;
use ts_rs::TS;

use crate::inbound::notes::NotesView;
use crate::inbound::views::cost::{Cost, CostLine};
use crate::inbound::views::goals::PlanView;
use crate::inbound::views::panel::tickets::{TicketRow, TicketTimeline};
use crate::inbound::views::revisions::WholeResult;
use crate::records::ids::{ScheduleId, TicketId};
use crate::records::report::FollowUp;
use crate::records::review::ReviewVerdict;
use crate::records::ticket::Status;
use crate::records::time::Timestamp;
use crate::records::tokens::Tokens;

/// All of a Ticket but its result, which can be large and seldom changes.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TicketPage {
    #[serde(flatten)]
    pub story: TicketTimeline,
    pub generated_at: Timestamp,
    pub ticket: TicketRow,
    /// As it was asked, with nothing around it that is meant for a model.
    pub request: String,
    pub attachments: Vec<String>,
    /// All that the latest report says.
    pub text: Option<String>,
    pub review: Option<Findings>,
    /// Unset unless it is on a project.
    pub whole_result: Option<WholeResult>,
    /// Unset unless it is a goal with a plan.
    pub plan: Option<PlanView>,
    pub follow_ups: Vec<FollowUp>,
    /// The later Ticket in which its work goes on.
    pub continued_as: Option<TicketId>,
    /// Whether its result is in the store.
    pub is_stored: bool,
    /// As in [`TicketView`](crate::inbound::views::answers::TicketView).
    pub outside: bool,
    pub refused: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Findings {
    pub verdict: ReviewVerdict,
    pub summary: String,
    pub findings: Vec<String>,
    pub overruled: bool,
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Workload {
    /// The latest results that wait for `land` or `discard`.
    pub to_review: Vec<TicketRow>,
    pub to_review_total: usize,
    /// The merge queues, project by project and each in its order.
    pub landing: Vec<TicketRow>,
    pub schedules: Vec<ScheduleRow>,
    /// The last seven days on which anything was spent, latest first.
    pub costs: Vec<CostLine>,
    pub notes: NotesView,
    /// What a new Ticket can be given.
    pub projects: Vec<String>,
    pub models: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleRow {
    pub id: ScheduleId,
    pub cron: String,
    pub tz: String,
    pub text: String,
    pub project: Option<String>,
    pub model: Option<String>,
    pub enabled: bool,
    pub stopped_because: Option<String>,
    pub next_at: Option<Timestamp>,
    pub last_run: Option<RunRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct RunRow {
    pub ticket: TicketId,
    pub status: Status,
    pub at: Timestamp,
    pub tokens: Tokens,
    pub cost: Option<Cost>,
}
