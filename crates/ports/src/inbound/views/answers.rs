//! What the core answers. The tools and the CLI both print these, so their field names are a public contract.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::codes;
use crate::inbound::panel_query::PanelAction;
use crate::inbound::views::cost::Cost;
use crate::inbound::views::evidence::{PreviewView, ProofView};
use crate::inbound::views::goals::{GoalProgress, PlanView};
use crate::inbound::views::landing::{LandingView, MergeQueue};
use crate::inbound::views::results::{FileCard, ResultView};
use crate::inbound::views::revisions::WholeResult;
use crate::inbound::views::sources::SourceBrief;
use crate::inbound::views::state::{CheckState, State};
use crate::records::checkout::Stage;
use crate::records::content::{LogEntry, Message};
use crate::records::grant::Grant;
use crate::records::ids::{CommitId, HostId, ScheduleId, SessionId, ThreadKey, TicketId};
use crate::records::installation::Alert;
use crate::records::landing::LandingState;
use crate::records::note::Note;
use crate::records::report::{FollowUp, Report, ReportState};
use crate::records::review::Opinion;
use crate::records::ticket::{Hold, Need, Origin, Permission, Priority, Status};
use crate::records::time::Timestamp;
use crate::records::tokens::Tokens;
use crate::store::traits::OpenCounts;
use crate::why::{InEnglish, Why};

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TicketView {
    pub id: TicketId,
    pub title: String,
    pub status: Status,
    pub state: State,
    /// What it waits for: `slot`, the step that is under way, or the holds that stop it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub awaits: Vec<&'static str>,
    /// Unset unless it is on a project.
    pub check: Option<CheckState>,
    pub proof: Option<ProofView>,
    pub preview: Option<PreviewView>,
    /// What the operator can do with it.
    pub actions: Vec<PanelAction>,
    /// The marker sentence, if the title came from outside.
    pub title_note: Option<&'static str>,
    pub thread_key: ThreadKey,
    pub session_id: Option<SessionId>,
    pub router_session: Option<SessionId>,
    pub intent: String,
    /// The paths of the latest, from its directory.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub rounds: u32,
    pub last_report: Option<String>,
    pub last_report_state: Option<ReportState>,
    pub failure: Option<String>,
    pub origin: Origin,
    pub source_origin: Option<String>,
    pub blocked_retries: u32,
    pub nudged_at: Option<Timestamp>,
    pub leads: Vec<String>,
    pub reopened_from: Option<TicketId>,
    pub digest: String,
    pub holds: BTreeSet<Hold>,
    /// For the holds `provider`, `project`, `red_base`, `review` and `ci_change`: what is wrong, in its own words.
    pub held_because: Option<String>,
    /// With the hold `ci_change`: the commit that `accept` has to name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit_to_accept: Option<CommitId>,
    pub needs: Option<Need>,
    pub continues: Option<TicketId>,
    pub permission: Option<Permission>,
    /// Whether it has the narrower sandbox of work from outside.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outside: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<Grant>,
    /// For each thing that the sandbox has refused, the command or the line of config that grants it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<String>,
    pub reports: u32,
    pub tokens: Tokens,
    pub cost: Option<Cost>,
    /// Its worker's, once it is chosen or has started.
    pub model: Option<String>,
    /// The models that could not finish it, and those that would take over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_models: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stronger_models: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub follow_ups: Vec<FollowUp>,
    pub resumes_at: Option<Timestamp>,
    /// With the hold of that name: `resumes_at` as a local time.
    pub not_before: Option<String>,
    pub reopened_as: Option<TicketId>,
    pub priority: Priority,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<TicketId>,
    pub project: Option<String>,
    /// Unset once it is known that there is none to look at.
    pub branch: Option<String>,
    /// The ref in the project's repository of commits that have passed no check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
    /// The protected files that its result touches.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub protected: Vec<String>,
    /// The latest second opinion.
    pub review: Option<Opinion>,
    /// The slow step that is under way.
    pub waits_for: Option<Stage>,
    /// Its URL.
    pub pull_request: Option<String>,
    /// What the remote printed when its branch was pushed, if it has no pull request.
    pub link: Option<String>,
    pub landing: Option<LandingView>,
    /// The Ticket whose result it brings up to date for the merge queue.
    pub resolves: Option<TicketId>,
    /// The Ticket whose landed result it takes back.
    pub reverts: Option<TicketId>,
    pub goal: Option<GoalProgress>,
    /// The goal that it works for.
    pub part_of: Option<TicketId>,
    /// The schedule of which it is a run.
    pub schedule: Option<ScheduleId>,
    pub host: Option<HostId>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Asked {
    #[serde(flatten)]
    pub routed: Routed,
    pub request_id: String,
    pub overview: Overview,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "routed", rename_all = "kebab-case")]
pub enum Routed {
    NewTicket {
        ticket_id: TicketId,
        status: Status,
        slots: u32,
        batch: u64,
        message: String,
        /// Open Tickets that name some of the same artefacts.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        near_matches: Vec<TicketLine>,
    },
    /// It joined an open Ticket.
    Thread {
        ticket_id: TicketId,
        ok: bool,
        #[serde(flatten)]
        sent: Box<Sent>,
    },
    /// The same ask came a moment ago. Nothing was added.
    Duplicate { ticket_id: TicketId, status: Status, message: String },
    UnknownTicket {
        #[serde(serialize_with = "serde_with::As::<InEnglish>::serialize")]
        message: Why,
    },
    ClosedTicket {
        ticket_id: TicketId,
        status: Status,
        #[serde(serialize_with = "serde_with::As::<InEnglish>::serialize")]
        message: Why,
    },
}

codes! { "snake_case",
    pub enum Delivery {
        /// The worker is not running, and gets the text in its next brief.
        Queued,
        Delivered,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sent {
    pub delivery: Delivery,
    pub ticket: TicketView,
    /// Free slots.
    pub slots: u32,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reported {
    pub ticket: TicketView,
    /// Free slots.
    pub slots: u32,
    pub closed_by: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StatusRequested {
    pub ticket_id: TicketId,
    pub nudged: bool,
    pub ticket_status: Status,
    pub round: u32,
    pub last_report: Option<ReportState>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reopened {
    /// The new Ticket.
    pub ticket_id: TicketId,
    pub reopened_from: TicketId,
    pub leads: usize,
    /// How many files the last worker left.
    pub artifacts: usize,
    pub message: String,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Controlled {
    pub message: String,
    pub ticket: Option<TicketView>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Excerpt {
    #[serde(rename = "ref")]
    pub reference: String,
    /// The size of the whole, in UTF-8.
    pub bytes: usize,
    #[serde(flatten)]
    pub page: Option<Page>,
    /// The marker sentence, if the page may begin inside a fence.
    pub note: Option<&'static str>,
    pub content: String,
    pub chain: Option<Vec<Hop>>,
    /// The cards that the caller's chat gets with this.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shown_to_operator: Vec<FileCard>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Page {
    pub offset: usize,
    pub returned: usize,
    pub truncated: bool,
    pub next_offset: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hop {
    pub hop: usize,
    pub refs: Vec<Derivation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Derivation {
    pub from: String,
    #[serde(rename = "ref")]
    pub reference: String,
    pub kind: String,
    pub summary: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Slots {
    pub used: u32,
    pub limit: u32,
}

impl Slots {
    pub fn free(self) -> u32 {
        self.limit.saturating_sub(self.used)
    }
}

/// A Ticket in a few words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TicketLine {
    pub id: TicketId,
    pub title: String,
    pub status: Status,
    pub state: State,
    /// As in [`TicketView`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub awaits: Vec<&'static str>,
    /// The last report's state, or `none`.
    pub report: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landing: Option<LandingState>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub holds: BTreeSet<Hold>,
    /// With the hold of that name: when it ends, as a local time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_before: Option<String>,
    /// The marker sentence, if the title came from outside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title_note: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OpenLine {
    #[serde(flatten)]
    pub ticket: TicketLine,
    pub threads: usize,
}

/// All that a Router knows of the whole. Its size does not grow with the work.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overview {
    pub slots: Slots,
    /// How many asks the caller's current batch has.
    pub batch_pending: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<String>,
    pub sources: Vec<SourceBrief>,
    /// Pending outbound messages, counted up to five.
    pub undelivered: usize,
    /// Dropped ones, likewise.
    pub dropped: usize,
    pub open: Vec<OpenLine>,
    pub open_total: u64,
    pub closed: Vec<TicketLine>,
    pub last_watchdog: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attention: Vec<String>,
}

/// `concierge ticket show`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TicketDetail {
    pub ticket: TicketView,
    pub directory: String,
    /// All that the latest report says, however long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Set once it is stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<ResultView>,
    /// Unset unless it is on a project.
    #[serde(rename = "wholeResult", skip_serializing_if = "Option::is_none")]
    pub whole_result: Option<WholeResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanView>,
    pub reports: Vec<Report>,
    pub messages: Vec<Message>,
    pub log: Vec<LogEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HostLine {
    pub id: HostId,
    pub alive: bool,
    /// Whether it polls, assesses and posts for all.
    pub leads: bool,
    pub slots: Slots,
    /// The Tickets in those slots.
    pub tickets: Vec<TicketId>,
    pub projects: Vec<String>,
    pub seen_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OpenQuestion {
    pub ticket: TicketId,
    pub text: String,
}

/// `concierge status`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Situation {
    pub slots: Slots,
    pub hosts: Vec<HostLine>,
    pub tickets: OpenCounts,
    pub paused: bool,
    pub tokens_today: Tokens,
    pub cost_today: Option<Cost>,
    pub attention: Vec<TicketLine>,
    /// Of those Tickets, the ones whose workers wait for an answer.
    pub questions: Vec<OpenQuestion>,
    pub alerts: Vec<Alert>,
    pub merge_queues: Vec<MergeQueue>,
    /// The notes that workers have suggested, and that wait for the operator.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggested_notes: Vec<Note>,
}

/// What `concierge gc` makes of one old directory.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Leftover {
    pub ticket: TicketId,
    pub path: String,
    pub bytes: u64,
    /// Why it stays, if it does.
    pub spared: Option<String>,
}

/// What `concierge gc` makes of one branch or other ref of ours.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LeftRef {
    pub ticket: TicketId,
    pub name: String,
    /// Why it stays, if it does.
    pub spared: Option<String>,
}

/// What old Tickets have left outside the state directory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Traces {
    pub branches: Vec<LeftRef>,
    /// How many Sessions are to be archived.
    pub sessions: u64,
}
