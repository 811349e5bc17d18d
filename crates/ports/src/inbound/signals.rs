//! What the Harness tells the core of its own accord.

use async_trait::async_trait;

use crate::codes;
use crate::inbound::caller::Caller;
use crate::inbound::refusal::Error;
use crate::outbound::sandbox::{Sandbox, Subject};
use crate::records::grant::Denial;
use crate::records::ids::TicketId;
use crate::records::tokens::Tokens;
use crate::why::Why;

codes! { "snake_case",
    /// Something about the Harness that keeps work from being done.
    pub enum Condition {
        /// The Router preset could not be registered, as when another has its id.
        Preset,
        /// No sandbox backend is installed, so a confined worker cannot run commands.
        Sandbox,
        /// The Harness would not give a Source its endpoint.
        Endpoint,
        /// The file that holds the config has a mistake, of which the Harness says nothing.
        Config,
    }
}

#[async_trait]
pub trait HarnessSignals: Send + Sync {
    /// Records what is wrong and how to mend it, or with `None` that all is well.
    async fn condition(&self, condition: Condition, problem: Option<Why>) -> Result<(), Error>;
    /// What the subject may reach.
    async fn sandbox(&self, subject: &Subject) -> Result<Sandbox, Error>;
    /// Records what the sandbox has refused a Ticket's worker or command. A repeat adds nothing.
    async fn denied(&self, ticket: &TicketId, denials: &[Denial]) -> Result<(), Error>;
    /// Records all that a Session has spent so far. `model` gave its latest answer. A repeat, or an older total, adds
    /// nothing.
    async fn spent(&self, caller: &Caller, total: Tokens, model: Option<&str>) -> Result<(), Error>;
    /// Records the spending as `spent` does, just before a model call, and returns whether the call may be made. The
    /// Session has made `calls` calls since its last message.
    async fn may_call_model(
        &self,
        caller: &Caller,
        total: Tokens,
        model: Option<&str>,
        calls: u32,
    ) -> Result<bool, Error>;
    /// Why a call was refused in a turn that the operator started, in words for them.
    async fn why_refused(&self, caller: &Caller) -> Result<String, Error>;
    /// The Harness has booted, or its providers have changed.
    async fn models_changed(&self) -> Result<(), Error>;
    /// What a Router is told with each of the operator's messages.
    async fn project_names(&self) -> Result<Vec<String>, Error>;
    /// The operator has typed a message in the caller's own Session. A repeat of its id adds nothing.
    async fn operator_typed(&self, caller: &Caller, message_id: &str, text: &str) -> Result<(), Error>;
}
