//! What was decided about a message that does not address us, and under which policy.

use serde::Serialize;
use serde_json::Value;

use crate::codes;
use crate::records::ids::{SourceId, ThreadKey, TriggerId};
use crate::records::time::Timestamp;
use crate::records::trigger::Remark;
use crate::why::Why;

codes! { "snake_case",
    pub enum Verdict { Accept, Ignore, NeedContext }
}

codes! { "snake_case",
    /// Only the JavaScript plugin wrote `Deferred`.
    pub enum DecisionState { Pending, Decided, Deferred }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub id: String,
    /// Rises by one with each write, starting at one. A row of the JavaScript plugin keeps zero, and is never due.
    pub revision: u64,
    pub trigger_id: TriggerId,
    pub source: SourceId,
    pub thread_key: ThreadKey,
    pub state: DecisionState,
    pub verdict: Option<Verdict>,
    pub reason: Option<Why>,
    pub policy_revision: Option<u32>,
    /// What the model was last shown.
    pub context: Value,
    /// The event's, kept until it is decided.
    pub background: Vec<Remark>,
    pub deferrals: u32,
    /// Set while it is pending.
    pub next_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// One immutable revision of what the assessor is told to accept. Zero is the built-in one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub revision: u32,
    pub text: String,
    pub origin: String,
    pub created_at: Timestamp,
}
