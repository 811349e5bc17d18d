//! What the core answers about Sources. The field names are a public contract.

use serde::Serialize;
use serde_json::Value;

use crate::records::assessment::{DecisionState, Verdict};
use crate::records::channel::Outbound;
use crate::records::ids::{OutboundId, SourceId, ThreadKey, TicketId, TriggerId};
use crate::records::source::{Health, HealthState};
use crate::records::time::Timestamp;
use crate::records::trigger::{Addressed, Disposition, Trigger};
use crate::why::Why;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceView {
    pub id: SourceId,
    pub kind: String,
    pub enabled: bool,
    /// Without the plain token that an old row may hold.
    pub config: Value,
    pub bot_id: Option<String>,
    pub token_fingerprint: Option<String>,
    pub cursor: Option<String>,
    pub health: Option<HealthView>,
    pub health_at: Option<Timestamp>,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[ts(rename = "Health")]
pub struct HealthView {
    pub state: HealthState,
    pub detail: String,
    pub at: Timestamp,
    /// Failed rounds in a row.
    pub failures: u32,
}

impl HealthView {
    pub fn new(Health { state, detail, at, failures }: Health, words: impl FnOnce(&Why) -> String) -> Self {
        Self { state, detail: words(&detail), at, failures }
    }

    pub fn english(health: Health) -> Self {
        Self::new(health, Why::english)
    }
}

/// `concierge source show`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SourceDetail {
    pub source: SourceView,
    pub subscriptions: Vec<Following>,
    pub triggers: Vec<Trigger>,
    /// Why it cannot be used, and how to mend that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Following {
    pub ticket_id: TicketId,
    pub thread_key: ThreadKey,
}

/// A Source in the Router's overview.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourceBrief {
    pub id: SourceId,
    pub kind: String,
    pub enabled: bool,
    pub cursor: Option<String>,
    /// The health's state, or `unknown`.
    pub health: &'static str,
}

/// `superagent_sources`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SourcesOverview {
    pub sources: Vec<SourceLine>,
    pub triggers: Vec<TriggerLine>,
    pub channels: ChannelSurvey,
    pub intake: IntakeCounts,
    pub decisions: Vec<DecisionLine>,
    pub policy: PolicyLine,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourceLine {
    pub id: SourceId,
    pub kind: String,
    pub enabled: bool,
    pub cursor: Option<String>,
    pub health: Option<HealthView>,
    /// The fingerprint.
    pub token: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TriggerLine {
    pub id: TriggerId,
    pub source: SourceId,
    pub thread: ThreadKey,
    pub actor: Option<String>,
    pub human: bool,
    pub addressed: Option<Addressed>,
    pub disposition: Disposition,
    pub reason: Option<String>,
    /// Shortened and fenced.
    pub text: String,
}

/// The counts stop at the survey's limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ChannelSurvey {
    pub pending: usize,
    pub sent: usize,
    pub dropped: Vec<DroppedLine>,
    pub recent: Vec<Outbound>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DroppedLine {
    pub id: OutboundId,
    #[serde(serialize_with = "crate::records::ids::empty_if_none")]
    pub ticket: Option<TicketId>,
    pub reason: Option<String>,
}

/// Since the engine's start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct IntakeCounts {
    pub received: u64,
    pub filtered: u64,
    pub own_dropped: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DecisionLine {
    pub trigger: TriggerId,
    pub state: DecisionState,
    pub verdict: Option<Verdict>,
    pub reason: Option<String>,
    pub policy_revision: Option<u32>,
    pub gate: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct PolicyLine {
    pub revision: u32,
    pub origin: String,
}
