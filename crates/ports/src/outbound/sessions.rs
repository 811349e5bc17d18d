//! The Harness's Sessions. The core looks at their state rather than following their events, so an event that is
//! lost, late or repeated changes nothing.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::codes;
use crate::outbound::model::ModelError;
use crate::outbound::shell::Environment;
use crate::records::ids::{PromptId, SessionId};
use crate::records::ticket::Permission;
use crate::why::{self, Why};

/// A worker's Session id is this, then its Ticket's id.
pub const WORKER_PREFIX: &str = "concierge-worker-";
/// A reviewer's Session id is this, its Ticket's id, a dash and its number. It begins as a worker's does, so the shim
/// meters and stops it as one.
pub const REVIEWER_PREFIX: &str = "concierge-worker-review-";
/// The Session id of a worker that has taken over with a stronger model is this, its Ticket's id, a dash and how many
/// workers came before it.
pub const SUCCESSOR_PREFIX: &str = "concierge-worker-next-";
pub const REVIEWER_PRESET: &str = "concierge-reviewer";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    pub id: PromptId,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct Picture {
    pub name: String,
    pub media_type: String,
    /// The absolute path of the file on this host.
    pub path: String,
}

/// All that it takes to create a worker's Session, or to load it again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worker {
    pub session: SessionId,
    pub title: String,
    /// The absolute path of the worker's directory, which must exist.
    pub directory: String,
    /// The Session's preset. It is the Harness's standard preset when unset.
    pub preset: Option<String>,
    pub permission: Permission,
    /// Variables that are added for the shell commands of the worker and its subagents.
    pub environment: Environment,
    /// The model, as `provider/model`. It is the Harness's default when unset.
    pub model: Option<String>,
}

codes! { "snake_case",
    pub enum StopManner {
        /// The worker has just reported: let that call return and its turn end, for a second at most.
        AfterReport,
        AtOnce,
    }
}

codes! { "snake_case",
    pub enum IfMissing {
        Fail,
        /// Create the Session with the Router preset.
        Create,
    }
}

codes! { "snake_case",
    pub enum Presence {
        /// There is no such Session, or it is archived or cannot be loaded, so it will never run a turn.
        Gone,
        Unloaded,
        Idle,
        /// In a turn, or about to start one.
        Busy,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub presence: Presence,
    /// The last of our prompts that is in the Session's log, where the model sees it.
    pub last_read: Option<PromptId>,
    /// How the latest turn ended, if it did so after `last_read` was logged.
    pub ended: Option<TurnEnding>,
    /// Whether any turn ended normally after `last_read` was logged.
    pub answered: bool,
    /// Whether a message that the operator has typed waits in its inbox.
    pub has_typed_message: bool,
    pub activity: Activity,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Activity {
    /// How many tool results the Session has had, reports aside.
    pub work: u64,
    /// A counter that changes whenever the model streams anything to the Session or its subagents.
    pub output: u64,
    /// How many times in a row the Session's latest tool call has had the same result.
    pub repeats: u32,
    /// The id of a tool call in flight.
    pub call: Option<String>,
    /// The name of the tool that `call` is calling.
    pub tool: Option<String>,
    /// The id of a job or a subagent that is running.
    pub background: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TurnEnding {
    Completed,
    StoppedByOperator,
    /// The turn was cut short by a crash, a shutdown, a reload or our own stop.
    Interrupted,
    Failed(ModelError),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.why().english())]
pub enum SessionError {
    /// See [`Presence::Gone`].
    Gone(Why),
    /// The Harness is starting or stopping, or the Session has not taken the message yet. This is nobody's fault.
    NotYet(Why),
    Failed(Why),
}

impl SessionError {
    pub fn why(&self) -> Why {
        match self {
            Self::Gone(cause) => why::session_gone(cause),
            Self::NotYet(cause) => why::not_yet(cause),
            Self::Failed(why) => why.clone(),
        }
    }
}

/// Every call may be repeated. Calls about one Session take effect in the order in which they were made, also when
/// the caller stops waiting for one.
#[async_trait]
pub trait Sessions: Send + Sync {
    /// Creates or loads the worker, sets its permission, and steers the prompt and the pictures into its turn, starting
    /// one if need be. Returns once the prompt is on disk, in the Session's inbox or its log.
    async fn prompt_worker(&self, worker: &Worker, prompt: &Prompt, pictures: &[Picture]) -> Result<(), SessionError>;
    /// Ends the turn, the subagents and the jobs, drops the inbox and unloads the Session. A missing Session counts as
    /// stopped.
    async fn stop_worker(&self, session: &SessionId, manner: StopManner) -> Result<(), SessionError>;
    /// Takes the Session out of the Harness's list, and keeps its log. A missing Session counts as archived. One that
    /// is at work gives `NotYet`.
    async fn archive(&self, session: &SessionId) -> Result<(), SessionError>;

    /// Loads the Router and has it run a turn on the prompt. Returns once the prompt is on disk in the Session's log.
    async fn notify(&self, router: &SessionId, prompt: &Prompt, if_missing: IfMissing) -> Result<(), SessionError>;
    /// Shows the prompt in the Router's chat, and creates the Router if it is missing. It calls no model, and the text
    /// stays out of the model's context. Returns once the prompt is on disk in the Session's log.
    async fn post(&self, router: &SessionId, prompt: &Prompt) -> Result<(), SessionError>;
    /// Returns the Session's state. It does not load the Session, and waits for no other call.
    async fn observe(&self, session: &SessionId) -> Result<Observation, SessionError>;
}
