//! The panel's page as a whole: its figures, its charts and its attention list.

use serde::Serialize;
use ts_rs::TS;

use crate::codes;
use crate::inbound::panel_query::Range;
use crate::inbound::views::cost::Cost;
use crate::inbound::views::panel::outside::{AssessmentCounts, Channels, DecisionRow, SourceRow};
use crate::inbound::views::panel::paging::Paging;
use crate::inbound::views::panel::review::Workload;
use crate::inbound::views::panel::tickets::{TicketRow, WorkerRow};
use crate::inbound::views::sources::{IntakeCounts, PolicyLine};
use crate::records::ids::HostId;
use crate::records::time::Timestamp;
use crate::records::tokens::Tokens;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PanelView {
    pub generated_at: Timestamp,
    pub range: Range,
    /// The latest Tickets that need the operator, and then the alerts.
    pub attention: Vec<AttentionItem>,
    pub kpi: Kpi,
    pub counts: Counts,
    pub charts: Charts,
    pub tickets: Vec<TicketRow>,
    pub page: Paging,
    /// One for each slot in use.
    pub workers: Vec<WorkerRow>,
    /// Empty unless there are several.
    pub hosts: Vec<HostRow>,
    pub paused: bool,
    pub tokens_today: Tokens,
    pub cost_today: Option<Cost>,
    pub sources: Vec<SourceRow>,
    pub decisions: Vec<DecisionRow>,
    pub channels: Channels,
    pub policy: PolicyLine,
    pub intake: IntakeCounts,
    pub assessment: AssessmentCounts,
    pub workload: Workload,
    pub inbox: Inbox,
    pub file_limits: FileLimits,
}

/// The Tickets on the first screen. No range applies to them.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Inbox {
    /// The newest of those that need the operator.
    pub waiting: Vec<TicketRow>,
    /// Empty while all work is paused.
    pub paused: Vec<TicketRow>,
    /// Those that are done and need nobody, latest first.
    pub finished: Vec<TicketRow>,
}

/// What can be attached to a new Ticket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileLimits {
    pub files: usize,
    pub bytes_each: u64,
    pub bytes_together: u64,
}

codes! { "snake_case",
    pub enum AttentionKind { Ticket, Channel, Infrastructure, Alert }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct AttentionItem {
    pub kind: AttentionKind,
    pub id: String,
    pub why: String,
    pub title: String,
    /// For all but a Ticket: what is wrong, and how to mend it.
    pub detail: Option<String>,
    /// For all but a Ticket: the id by which it is dismissed.
    pub alert: Option<String>,
    /// Differs when the same thing needs the operator anew.
    pub key: String,
    pub since: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Kpi {
    pub needs_attention: u64,
    pub running: u64,
    pub slot_limit: u32,
    pub queued: u64,
    pub done_today: u64,
    pub failed_today: u64,
    pub delivery_backlog: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub all: u64,
    pub test: u64,
    pub test_attention: u64,
    /// Tickets that need the operator, but last changed before the range.
    pub earlier_attention: u64,
    /// Every Ticket, whatever the range.
    pub ever: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Charts {
    pub flow: Flow,
    pub status: Vec<Share>,
    pub verdicts: Vec<Share>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Flow {
    /// Oldest first, ending today.
    pub days: Vec<FlowDay>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct FlowDay {
    pub label: String,
    pub created: u64,
    pub completed: u64,
    pub failed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Share {
    pub key: &'static str,
    pub value: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct HostRow {
    pub id: HostId,
    pub alive: bool,
    pub used: usize,
    pub limit: u32,
}
