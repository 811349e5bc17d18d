//! A Ticket: one piece of work, with one worker.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::attachment::Attachment;
use crate::records::channel::ReplyTo;
use crate::records::checkout::Checkout;
use crate::records::grant::Grant;
use crate::records::ids::{BlobId, HostId, SessionId, ThreadKey, TicketId};
use crate::records::incident::Wait;
use crate::records::landing::Landing;
use crate::records::report::ReportState;
use crate::records::review::Review;
use crate::records::router::RouterId;
use crate::records::schedule::ScheduledRun;
use crate::records::time::{LocalTime, Timestamp};
use crate::records::watch::{Spend, Watch};

codes! { "snake_case",
    pub enum Status { Queued, Running, Done, Failed, Cancelled }
}

impl Status {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

codes! { "snake_case",
    /// Why a queued Ticket may not start. Each hold is lifted only by its own cause.
    /// With `Publish`, the work is finished, and its branch is on its way to a pull request. With `Project`, its
    /// project is missing from the config, or its remote cannot be reached. With `Check`, its `done` waits for its turn
    /// to be checked, or is being checked after such a wait. With `RedBase`, the check fails on the base as well.
    /// With `Review`, no reviewer has approved the work, and the operator decides. With `NotBefore`, its time has not come.
    /// With `CiChange`, the commits change CI definitions, and are pushed only on the operator's word.
    /// With `Isolation`, it is from outside, and the operator has not accepted this machine's incomplete sandbox.
    /// With `HourlyLimit`, its Source has started all that it may in an hour. With `Disk`, there is no room for its clone.
    pub enum Hold {
        Answer, Dependency, Budget, Provider, Paused, Stale, Publish, Project, Check, RedBase, Review, NotBefore, CiChange,
        Isolation, HourlyLimit, Disk,
    }
}

codes! { "snake_case",
    /// Declared in queue order.
    #[derive(Default)]
    pub enum Priority { High, #[default] Normal, Low }
}

codes! { "snake_case",
    #[derive(Default)]
    pub enum Origin { #[default] Router, Source, Test }
}

codes! { "snake_case",
    /// Why a Ticket is on the attention list.
    pub enum Need { Failed, Blocked, Budget, Stale, Dependency, RedBase, Review, Landing, CiChange, Isolation }
}

codes! { "kebab-case",
    /// The Harness's permission presets, from least to most.
    pub enum Permission { ReadOnly, WorkspaceWrite, DangerFullAccess }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ticket {
    pub id: TicketId,
    /// Rises by one with each write. Zero marks a row of the JavaScript plugin that was not adopted yet.
    pub revision: u64,

    // Fixed at creation: an update never writes these.
    pub title: String,
    pub thread_key: ThreadKey,
    pub router_session: Option<SessionId>,
    /// The request, or `blob:<id>` when it was spilled.
    pub intent: String,
    pub origin: Origin,
    pub source_origin: Option<String>,
    pub leads: Vec<String>,
    pub reopened_from: Option<TicketId>,
    pub created_at: Timestamp,

    pub status: Status,
    pub session_id: Option<SessionId>,
    pub updated_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    /// How many times its work was started or resumed.
    pub rounds: u32,
    /// The latest report as JSON text. Older rows may hold anything here.
    pub last_report: Option<String>,
    pub last_report_state: Option<ReportState>,
    pub failure: Option<String>,
    pub blocked_retries: u32,
    pub nudged_at: Option<Timestamp>,

    // What queries filter on. The domain computes these; a store only indexes them.
    pub holds: BTreeSet<Hold>,
    pub priority: Priority,
    /// When a blocked worker asked to be resumed, or when the hold `NotBefore` ends.
    pub wake_at: Option<Timestamp>,
    /// Where its Session and directory are, once it has started.
    pub host: Option<HostId>,
    pub needs: Option<Need>,
    pub test: bool,

    pub state: TicketState,
}

/// The part of a Ticket that a store keeps as one JSON document. Queries filter on nothing here but the project
/// and the landing's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TicketState {
    /// Every Router whose ask opened or joined the Ticket.
    pub filers: Vec<RouterId>,
    /// The closed Ticket that this one carries on.
    pub continues: Option<TicketId>,
    /// The Ticket whose directory this one's starts as a copy of.
    pub files_from: Option<TicketId>,
    pub artefacts: Vec<Artefact>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Set by `concierge ticket grant`.
    pub permission: Option<Permission>,
    /// Likewise.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<Grant>,
    /// The latest of what the sandbox has refused it, and a grant would open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub denied: Vec<Grant>,
    /// Whether a Source has opened or steered it, or a Ticket on which it builds. Unset until that has been worked out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_outside: Option<bool>,
    pub reports: u32,
    pub prompts: PromptCount,
    /// Launch and model errors since the worker last got anywhere.
    pub errors: u32,
    /// How much work the worker had done at the last of those.
    pub errors_at_work: u64,
    /// Digests of the latest reports, to tell news from a repeat.
    pub said: Vec<String>,
    /// How often the worker has asked to be resumed after a while.
    pub timed_waits: u32,
    /// Set when it was resumed by that timer and nobody has answered since.
    pub resumed_unanswered: bool,
    /// The pause of all work, by its start, from which the operator resumed this one Ticket.
    pub excused_from_pause: Option<Timestamp>,
    pub watch: Watch,
    pub spend: Spend,
    /// For a reopened Ticket: its task, without the handover around it.
    pub task: Option<BlobId>,
    /// How often this line of Tickets was reopened with no operator present.
    pub unattended_reopens: u32,
    /// The Ticket as which this one was reopened.
    pub reopened_as: Option<TicketId>,
    pub dismissed: bool,
    /// Digests of the latest tool calls that changed it, each with its time.
    pub calls: Vec<(String, Timestamp)>,
    /// Whether nothing but a default marker makes it a test.
    pub is_presumed_test: bool,
    /// The ends of pull requests that it only quotes, of which its worker was told.
    pub ends_told: Vec<String>,
    /// The Thread that filed it, and so hears its questions and its ending.
    pub reply_to: Option<ReplyTo>,
    pub checkout: Option<Checkout>,
    /// What has become of its result on a project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landing: Option<Box<Landing>>,
    /// Whether the operator has said `land` while it was open.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lands_when_done: bool,
    /// Whether their last word while it was open was `discard`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_given_up: bool,
    /// The Ticket whose result this one brings up to date for the merge queue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolves: Option<TicketId>,
    /// When it was asked to start, unless the operator has let it go earlier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_before: Option<LocalTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheduled: Option<Box<ScheduledRun>>,
    /// The Tickets that must be done first.
    pub after: Vec<TicketId>,
    /// Those of them that have failed or were cancelled.
    pub stuck_on: Vec<TicketId>,
    /// The Tickets that wait for this one.
    pub dependents: Vec<TicketId>,
    /// Where its host keeps its directory, once it has started.
    pub directory: Option<String>,
    /// What stayed on a host that was lost, in words for its next worker.
    pub left_behind: Option<String>,
    /// Its worker's, as `provider/model`. Unless one was chosen, it is set when the Ticket first starts.
    pub model: Option<String>,
    /// Whether an ask, a schedule or a Source named it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_model_chosen: bool,
    pub wait: Option<Wait>,
    #[serde(skip_serializing_if = "Review::is_unused")]
    pub review: Review,
    /// The fields that a newer build has added. They are written back as they were read.
    #[serde(flatten)]
    pub unknown: serde_json::Map<String, serde_json::Value>,
}

/// Something concrete that a request names, in a normal form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Artefact {
    File(String),
    /// Says where the work is, but is never reason enough to join.
    Directory(String),
    /// An issue number, a tracker id or a URL.
    Item(String),
}

/// The prompts to a worker are numbered from one and arrive in order, so a few numbers say what it has seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PromptCount {
    pub sent: u32,
    /// The brief of the current round.
    pub brief: u32,
    /// The prompt that must have been read before `done` counts.
    pub must_read: u32,
    /// The prompt with the latest message, as opposed to a demand or a warning.
    pub last_message: u32,
}

/// A Ticket follows a Thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subscription {
    pub ticket_id: TicketId,
    pub thread_key: ThreadKey,
    pub origin: Origin,
    pub created_at: Timestamp,
}
