//! The outbox: what a Change asks the outside to do.

use serde::{Deserialize, Serialize};

use crate::outbound::sessions::{Prompt, StopManner};
use crate::records::checkout::Stage;
use crate::records::ids::{EffectId, HostId, SessionId, TicketId};
use crate::records::router::RouterId;
use crate::records::time::Timestamp;

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub id: EffectId,
    /// The host whose dispatcher performs it.
    pub host: HostId,
    /// Its destination. Effects in one lane go out in the order of their commits, and lanes never wait for each other.
    pub lane: String,
    /// A store keeps this as one JSON document.
    pub action: Action,
    pub attempts: u32,
    pub due_at: Timestamp,
    pub last_error: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Prepare the directory, load the worker and give it the brief of a round.
    Launch { ticket: TicketId, round: u32, prompt: Prompt },
    /// Put a message into the worker's turn.
    Steer { ticket: TicketId, round: u32, prompt: Prompt },
    /// Stop and unload the worker. Its slot is free once this is confirmed.
    Stop { ticket: TicketId, round: u32, session: SessionId, manner: StopManner },
    /// Take a slow step on the Ticket's project.
    Step { ticket: TicketId, round: u32, stage: Stage },
    /// Look whether the red base for which the Ticket waits has moved. It is put off until that is so.
    WatchBase { ticket: TicketId },
    /// Bring a failed Ticket's commits into its project's repository.
    KeepUnchecked { ticket: TicketId },
    /// Bring the work of a Ticket that asks a question into its project's repository, so that its diff can be shown.
    KeepWorkSoFar { ticket: TicketId },
    /// Start the preview of the Ticket's result, and look at it from time to time until it has stopped.
    Preview { ticket: TicketId },
    /// Close the pull request that may have been opened for a Ticket while it was cancelled.
    Withdraw { ticket: TicketId },
    /// Store the files, the diff and the check's log of a Ticket that has ended.
    StoreResult { ticket: TicketId },
    /// Store what has changed about a result since its Ticket ended: the queue's last check, and the commit that landed.
    RefreshResult { ticket: TicketId },
    /// Find the Tickets that nothing needs any more, now that this one has ended or its result is decided.
    FindLeftovers { ticket: TicketId },
    /// Archive the Sessions of a Ticket whose work has landed, and remove its clone and its refs.
    CleanUp { ticket: TicketId },
    /// Archive the Sessions of a Ticket that has ended.
    ArchiveSessions { ticket: TicketId },
    /// Run the project's `setup` and `check` on its base, and store the outcome with the name of this request.
    TryProject { project: String, request: String },
    /// Try the sandbox against the canaries, and store the outcome.
    TryCanaries,
    /// Take that turn of the Ticket's result in its project's merge queue.
    Land { ticket: TicketId, turn: u32 },
    /// Look again at a goal's steps, and pass its pause or its end on to them.
    FollowGoal { ticket: TicketId },
    /// Look again at what the Ticket comes after.
    Release { ticket: TicketId },
    Notify {
        router: RouterId,
        prompt: Prompt,
        /// Whether the message is only shown in the Router's chat, with no model call.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_quiet: bool,
    },
}
