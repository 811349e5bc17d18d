//! The assessor: a model's opinion on whether an admitted message is a request for us.

use std::time::Duration;

use async_trait::async_trait;
use serde::Serialize;
use serde_json::Value;

use crate::{ModelError, Remark, SourceId, ThreadKey, Timestamp, Tokens, TriggerId, codes};

codes! { "snake_case",
    pub enum Verdict { Accept, Ignore, NeedContext }
}

codes! { "snake_case",
    /// Only the JavaScript plugin wrote `Deferred`.
    pub enum DecisionState { Pending, Decided, Deferred }
}

codes! { "snake_case",
    #[derive(Default)]
    pub enum Language { #[default] Auto, Zh, En }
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
    pub reason: Option<String>,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub policy: String,
    /// The message and its surroundings, with all outside text fenced.
    pub context: String,
    /// Whether the reason is to be in Chinese rather than in English.
    pub chinese: bool,
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opinion {
    /// A verdict and its reason, or the text of an answer that is of no use.
    pub answer: Result<(Verdict, String), String>,
    pub tokens: Tokens,
}

#[async_trait]
pub trait Assessor: Send + Sync {
    async fn assess(&self, question: &Question) -> Result<Opinion, ModelError>;
}
