//! What drives the core: the tools, the CLI and the Harness's signals.

use async_trait::async_trait;

use crate::{Asked, Error, Excerpt, ReportState, Reported, Sent, SessionId, TicketId, codes};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    /// A person, at the CLI.
    Operator,
    Session {
        id: SessionId,
        /// For a subagent or a fork: its parent, that one's parent, and so on.
        ancestors: Vec<SessionId>,
        /// Whether a message that the operator typed is part of the turn in which the call was made.
        operator_turn: bool,
    },
}

/// Whom a tool is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Routers,
    /// Workers themselves, not their subagents or forks.
    Workers,
    Everyone,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ask {
    pub text: String,
    pub title: Option<String>,
    pub ticket_id: Option<TicketId>,
    pub new: bool,
    pub continues: Option<TicketId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewReport {
    pub ticket_id: TicketId,
    pub state: ReportState,
    pub summary: String,
    pub next: Option<String>,
    pub workspace: Option<String>,
    pub evidence: Vec<String>,
}

/// `offset` and `limit` count characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Read {
    pub reference: String,
    pub offset: usize,
    pub limit: Option<usize>,
    /// How many hops of derivations to list. The core keeps it between 1 and 4.
    pub follow: Option<usize>,
}

/// Every method checks its caller, refuses blank or oversized text, and returns only once its Change is on disk.
#[async_trait]
pub trait Desk: Send + Sync {
    /// The caller check alone, so that a caller gets its refusal code before any complaint about its arguments.
    async fn admit(&self, caller: &Caller, audience: Audience) -> Result<(), Error>;
    async fn ask(&self, caller: &Caller, ask: Ask) -> Result<Asked, Error>;
    async fn send(&self, caller: &Caller, ticket: &TicketId, text: &str) -> Result<Sent, Error>;
    async fn report(&self, caller: &Caller, report: NewReport) -> Result<Reported, Error>;
    async fn read(&self, caller: &Caller, read: Read) -> Result<Excerpt, Error>;
    /// Takes the `progress` that waits for this caller, to ride along with a tool result. Empty for a worker.
    async fn take_progress(&self, caller: &Caller) -> Result<Vec<serde_json::Value>, Error>;
}

codes! { "snake_case",
    /// Something about the Harness that keeps work from being done.
    pub enum Condition {
        /// The Router preset could not be registered, as when another has its id.
        Preset,
        /// No sandbox backend is installed, so a confined worker cannot run commands.
        Sandbox,
    }
}

#[async_trait]
pub trait HarnessSignals: Send + Sync {
    /// Records what is wrong and how to mend it, or with `None` that all is well.
    async fn condition(&self, condition: Condition, problem: Option<String>) -> Result<(), Error>;
}
