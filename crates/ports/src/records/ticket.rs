//! A Ticket: one piece of work, with one worker.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::attachment::Attachment;
use crate::records::channel::ReplyTo;
use crate::records::checkout::Checkout;
use crate::records::comment::LineComment;
use crate::records::goal::{Goal, PartOf};
use crate::records::grant::Grant;
use crate::records::ids::{BlobId, HostId, SessionId, ThreadKey, TicketId};
use crate::records::landing::{Landing, Reverts, Revises};
use crate::records::life::Life;
pub use crate::records::life::{Hold, Status};
use crate::records::preview::Preview;
use crate::records::report::{FollowUp, ReportState};
use crate::records::review::Review;
use crate::records::router::RouterId;
use crate::records::schedule::ScheduledRun;
use crate::records::time::{LocalTime, Timestamp};
use crate::records::waits::OperatorWaits;
use crate::records::watch::{Spend, Watch};
use crate::why::Why;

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
    pub enum Need {
        Failed, Blocked, Budget, Stale, Dependency, RedBase, Review,
        /// Its result was meant to land, and cannot.
        Landing,
        /// Its result waits for `land` or `discard`.
        Result,
        CiChange, Isolation,
        /// A goal's plan waits for approval.
        Plan,
        /// A step of a goal has failed.
        Step,
    }
}

codes! { "kebab-case",
    /// The Harness's permission presets, from least to most.
    pub enum Permission { ReadOnly, WorkspaceWrite, DangerFullAccess }
}

/// How the `intent` of a Ticket begins when its request is in a blob.
pub const SPILLED_INTENT: &str = "blob:";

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

    pub life: Life,
    pub session_id: Option<SessionId>,
    pub updated_at: Timestamp,
    pub started_at: Option<Timestamp>,
    /// How many times its work was started or resumed.
    pub rounds: u32,
    /// The latest report as JSON text. Older rows may hold anything here.
    pub last_report: Option<String>,
    pub last_report_state: Option<ReportState>,
    pub blocked_retries: u32,
    pub nudged_at: Option<Timestamp>,

    // What queries filter on. The domain computes these; a store only indexes them.
    pub priority: Priority,
    /// Where its Session and directory are, once it has started.
    pub host: Option<HostId>,
    pub needs: Option<Need>,
    pub test: bool,

    pub state: TicketState,
}

impl Ticket {
    pub fn status(&self) -> Status {
        self.life.status()
    }

    pub fn is_open(&self) -> bool {
        self.status().is_open()
    }

    /// The blob that has its request, if that was too long for the row.
    pub fn spilled_intent(&self) -> Option<BlobId> {
        self.intent.strip_prefix(SPILLED_INTENT).map(BlobId::from)
    }

    pub fn holds(&self) -> BTreeSet<Hold> {
        self.life.holds()
    }

    pub fn has(&self, hold: Hold) -> bool {
        self.holds().contains(&hold)
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        self.life.wake_at()
    }

    pub fn ended_at(&self) -> Option<Timestamp> {
        self.life.ended_at()
    }

    /// Why it failed or was cancelled, in English.
    pub fn failure(&self) -> Option<String> {
        self.life.failure().map(Why::english)
    }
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
    /// Unset for a Ticket that was filed by a version which did not record them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator_waits: Option<OperatorWaits>,
    /// When the operator was last called to it. A notification from before that is outdated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub announced_at: Option<Timestamp>,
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
    /// The result whose next revision it makes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revises: Option<Box<Revises>>,
    /// The landed result that it takes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reverts: Option<Box<Reverts>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<Box<Goal>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part_of: Option<Box<PartOf>>,
    /// The latest preview of its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<Box<Preview>>,
    /// The latest comments on lines with which that result was sent back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<LineComment>,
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
    pub left_behind: Option<Why>,
    /// Its worker's, as `provider/model`. Unless one was chosen, it is set when the Ticket first starts.
    pub model: Option<String>,
    /// Whether an ask, a schedule or a Source named it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_model_chosen: bool,
    /// The models that take over in turn if its worker's cannot finish.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stronger_models: Vec<String>,
    /// The models that could not finish it. Each had a Session of its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_models: Vec<String>,
    /// Work that its worker has noticed and left alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub follow_ups: Vec<FollowUp>,
    /// The number and the text of the note that its worker has last suggested, if that was new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggested_note: Option<(u32, String)>,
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
