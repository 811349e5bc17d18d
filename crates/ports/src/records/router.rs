//! A Router, and the notices that wait for it.

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::{HostId, SessionId, TicketId};
use crate::records::time::Timestamp;
use crate::records::tokens::Tokens;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RouterId {
    pub host: HostId,
    pub session: SessionId,
}

/// What we remember of a Session that files work or hears notices. Its revision puts its asks in one order.
#[derive(Clone, Debug, PartialEq)]
pub struct Router {
    pub id: RouterId,
    /// Rises by one with each write, starting at one.
    pub revision: u64,
    /// Whether `state.unanswered` is set, so that a store can find such Routers.
    pub owes_answer: bool,
    pub state: RouterState,
}

/// A store keeps this as one JSON document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RouterState {
    pub batch: AskBatch,
    pub last_notice_at: Option<Timestamp>,
    pub unanswered: Option<Unanswered>,
    /// The Session's running total when it was last metered, so that a repeated report adds nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metered: Option<Tokens>,
}

/// Asks that came close together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AskBatch {
    pub number: u64,
    pub asks: u32,
    pub last_ask_at: Timestamp,
}

/// A message that the Router was sent and has not finished a turn on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unanswered {
    pub wakes: u32,
    /// Set once its turn is known to have failed.
    pub wake_at: Option<Timestamp>,
}

/// Which Ticket an ask led to, so that a repeat of it leads to the same one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AskMemo {
    pub router: RouterId,
    pub digest: String,
    pub ticket_id: TicketId,
    pub at: Timestamp,
}

codes! { "snake_case",
    /// Each producer has its own cap in a message. `Progress` never starts a turn.
    pub enum Producer { Decision, Progress, Terminal, Watchdog }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub to: RouterId,
    /// Names the event. One Router gets one key once.
    pub key: String,
    pub producer: Producer,
    pub ticket_id: Option<TicketId>,
    /// The JSON object that the Router reads.
    pub body: serde_json::Value,
    pub created_at: Timestamp,
}
