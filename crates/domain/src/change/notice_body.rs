//! The JSON of each kind of notice. Routers' prompts rely on these keys.

use concierge_ports::inbound::views::answers::{Slots, TicketLine};
use concierge_ports::records::ids::{CommitId, ScheduleId, TicketId};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::preview::PreviewState;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::router::Producer;
use concierge_ports::records::ticket::{Status, Ticket};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::text::fence;

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum NoticeBody<'a> {
    WorkerReport(Box<WorkerReport<'a>>),
    TicketFailed {
        #[serde(flatten)]
        subject: Subject<'a>,
        error: Option<String>,
        #[serde(flatten)]
        blocked: Option<BlockedLimit>,
        unchecked: Option<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        result: Vec<String>,
    },
    RedBase {
        #[serde(flatten)]
        subject: Subject<'a>,
        note: String,
        /// The worker's summary.
        summary: String,
        read: Option<String>,
        project: &'a str,
        commit: &'a CommitId,
        unchecked: Option<String>,
        log: Option<&'a str>,
    },
    ReviewHold {
        #[serde(flatten)]
        subject: Subject<'a>,
        note: &'static str,
        /// The worker's summary.
        summary: String,
        read: Option<String>,
        review: Option<Value>,
        branch: Option<&'a str>,
    },
    CiChange {
        #[serde(flatten)]
        subject: Subject<'a>,
        note: &'static str,
        /// The worker's summary.
        summary: String,
        read: Option<String>,
        branch: &'a str,
        commit: &'a CommitId,
        files: Vec<String>,
        files_total: usize,
    },
    IsolationIncomplete {
        #[serde(flatten)]
        subject: Subject<'a>,
        note: String,
    },
    Landed {
        #[serde(flatten)]
        subject: Subject<'a>,
        state: LandingState,
        summary: String,
        project: &'a str,
        base: &'a str,
        commit: Option<&'a CommitId>,
        /// The earlier results that it has brought along.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        with: Vec<&'a TicketId>,
    },
    NotLanded {
        #[serde(flatten)]
        subject: Subject<'a>,
        note: String,
    },
    Plan {
        #[serde(flatten)]
        subject: Subject<'a>,
        note: &'static str,
        revision: u32,
        summary: String,
        steps: Vec<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        stops: Vec<String>,
        read: String,
    },
    Reverted {
        #[serde(flatten)]
        subject: Subject<'a>,
        state: LandingState,
        summary: String,
    },
    Preview {
        #[serde(flatten)]
        subject: Subject<'a>,
        preview: PreviewState,
        url: Option<&'a str>,
        error: Option<String>,
    },
    NotPosted {
        #[serde(flatten)]
        subject: Subject<'a>,
        state: Status,
        /// What the Thread would have been told.
        summary: String,
        read: Option<String>,
        note: String,
    },
    TicketCancelled {
        #[serde(flatten)]
        subject: Subject<'a>,
        state: Status,
        summary: String,
    },
    BudgetHold {
        #[serde(flatten)]
        subject: Subject<'a>,
        note: String,
        tokens: u64,
    },
    DependencyFailed {
        #[serde(flatten)]
        subject: Subject<'a>,
        after: &'a TicketId,
        note: String,
    },
    LostWorker {
        ticket_id: &'a TicketId,
        step: &'a str,
        note: &'a str,
    },
    StaleTickets {
        count: usize,
        tickets: &'a [TicketLine],
        note: &'a str,
    },
    ProviderHold {
        note: String,
    },
    ProjectHold {
        project: &'a str,
        note: String,
    },
    ScheduleStopped {
        schedule: &'a ScheduleId,
        note: &'a str,
    },
    Watchdog {
        health: DatabaseHealth,
        problems: Vec<Finding<'a>>,
        slots: Slots,
        note: String,
    },
    /// Progress is only ever added to another message, so it has no `kind`.
    #[serde(untagged)]
    Progress {
        ticket_id: &'a TicketId,
        state: ReportState,
        summary: String,
        #[serde(rename = "ref")]
        reference: String,
    },
}

impl NoticeBody<'_> {
    pub fn producer(&self) -> Producer {
        match self {
            Self::Progress { .. } => Producer::Progress,
            Self::Watchdog { .. } => Producer::Watchdog,
            Self::WorkerReport(report) if report.ticket_status.is_open() => Producer::Decision,
            Self::WorkerReport(_) | Self::TicketFailed { .. } | Self::TicketCancelled { .. } => Producer::Terminal,
            Self::Reverted { .. } | Self::Preview { .. } | Self::Landed { .. } => Producer::Terminal,
            Self::BudgetHold { .. }
            | Self::NotLanded { .. }
            | Self::Plan { .. }
            | Self::NotPosted { .. }
            | Self::DependencyFailed { .. }
            | Self::LostWorker { .. }
            | Self::StaleTickets { .. }
            | Self::ProviderHold { .. }
            | Self::RedBase { .. }
            | Self::ReviewHold { .. }
            | Self::CiChange { .. }
            | Self::IsolationIncomplete { .. }
            | Self::ScheduleStopped { .. }
            | Self::ProjectHold { .. } => Producer::Decision,
        }
    }

    /// Whether it tells of the ordinary course of a goal's step, which the goal's own notices cover.
    pub fn is_routine(&self) -> bool {
        match self {
            Self::WorkerReport(report) => report.state == ReportState::Done,
            body => {
                matches!(body, Self::Progress { .. } | Self::TicketCancelled { .. } | Self::DependencyFailed { .. })
            }
        }
    }

    fn subject(&self) -> Option<&Subject<'_>> {
        match self {
            Self::WorkerReport(report) => Some(&report.subject),
            Self::TicketFailed { subject, .. }
            | Self::TicketCancelled { subject, .. }
            | Self::RedBase { subject, .. }
            | Self::ReviewHold { subject, .. }
            | Self::CiChange { subject, .. }
            | Self::IsolationIncomplete { subject, .. }
            | Self::Landed { subject, .. }
            | Self::Reverted { subject, .. }
            | Self::Preview { subject, .. }
            | Self::NotLanded { subject, .. }
            | Self::Plan { subject, .. }
            | Self::NotPosted { subject, .. }
            | Self::BudgetHold { subject, .. }
            | Self::DependencyFailed { subject, .. } => Some(subject),
            Self::LostWorker { .. }
            | Self::StaleTickets { .. }
            | Self::ProviderHold { .. }
            | Self::ProjectHold { .. }
            | Self::ScheduleStopped { .. }
            | Self::Watchdog { .. }
            | Self::Progress { .. } => None,
        }
    }

    pub fn ticket_id(&self) -> Option<&TicketId> {
        match self {
            Self::LostWorker { ticket_id, .. } | Self::Progress { ticket_id, .. } => Some(ticket_id),
            _ => self.subject().map(|subject| subject.ticket_id),
        }
    }

    /// The notice as JSON. If its title is from outside, the last key is the marker that says so.
    pub fn to_json(&self) -> Value {
        let mut body = json!(self);
        if let Some(marker) = self.subject().and_then(|subject| subject.title_note) {
            body["title_note"] = marker.into();
        }
        body
    }
}

/// The Ticket that a notice is about.
#[derive(Serialize)]
pub struct Subject<'a> {
    ticket_id: &'a TicketId,
    title: &'a str,
    /// The goal that it works for.
    #[serde(skip_serializing_if = "Option::is_none")]
    step_of: Option<&'a TicketId>,
    #[serde(skip)]
    title_note: Option<&'static str>,
}

impl<'a> From<&'a Ticket> for Subject<'a> {
    fn from(ticket: &'a Ticket) -> Self {
        Self {
            ticket_id: &ticket.id,
            title: &ticket.title,
            step_of: ticket.state.part_of.as_ref().map(|part| &part.goal),
            title_note: fence::title_note(ticket),
        }
    }
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct WorkerReport<'a> {
    #[serde(flatten)]
    pub subject: Subject<'a>,
    pub state: ReportState,
    pub summary: String,
    pub next: Option<&'a str>,
    pub workspace: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    pub read: Option<&'a str>,
    pub project: Option<&'a str>,
    pub branch: Option<&'a str>,
    pub commit: Option<&'a CommitId>,
    pub check: Option<&'a str>,
    pub proof: Option<String>,
    pub protected: Option<&'a [String]>,
    pub review: Option<Value>,
    pub unchecked: Option<String>,
    pub files: Option<String>,
    /// The references of its files, its diff and its check's log.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub result: Vec<String>,
    pub diffstat: Option<&'a str>,
    pub pull_request: Option<&'a str>,
    pub pushed: Option<String>,
    pub landing: Option<String>,
    /// Set if a stronger model has taken over.
    pub finished_by: Option<&'a str>,
    pub suggested_note: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub follow_ups: Vec<String>,
    pub retry_after_s: Option<u64>,
    pub ticket_status: Status,
    pub note: Option<&'a str>,
    #[serde(rename = "ref")]
    pub reference: String,
}

#[derive(Serialize)]
pub struct BlockedLimit {
    pub blocked_retries: u32,
    pub limit: u32,
    pub note: &'static str,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseHealth {
    pub ok: bool,
    /// `ok`, or the error.
    pub integrity: String,
    pub tickets: Option<u64>,
    pub db_path: Option<String>,
}

/// A Ticket of which the watchdog has demanded a report.
#[derive(Serialize)]
pub struct Finding<'a> {
    pub ticket_id: &'a TicketId,
    pub verdict: &'static str,
    pub detail: Option<String>,
}

/// What is read back from a stored body, which an earlier release may have written, to fold it into one line.
#[derive(Default, Deserialize)]
pub struct Gist {
    pub kind: Option<String>,
    pub state: Option<String>,
    pub summary: Option<String>,
    pub error: Option<String>,
    pub note: Option<String>,
    pub url: Option<String>,
    pub ticket_status: Option<Status>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
}
