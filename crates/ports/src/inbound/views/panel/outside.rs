//! What came in, what was decided and what is still to go out, as the panel shows it.

use serde::Serialize;
use ts_rs::TS;

use crate::inbound::views::panel::paging::Paging;
use crate::inbound::views::sources::HealthView;
use crate::records::assessment::{DecisionState, Verdict};
use crate::records::ids::{OutboundId, SourceId, TicketId, TriggerId};
use crate::records::time::Timestamp;
use crate::records::trigger::{Disposition, Place};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct SourceRow {
    pub id: SourceId,
    pub kind: String,
    pub enabled: bool,
    pub cursor: Option<String>,
    pub health: Option<HealthView>,
    /// The fingerprint.
    pub token: Option<String>,
    pub recent: Vec<TriggerRow>,
    /// The latest that were filtered, which admitted ones would push out of `recent`.
    pub filtered: Vec<TriggerRow>,
    pub refused: Option<Refused>,
}

/// The requests that this engine has turned away since its start. Nothing of them is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Refused {
    pub count: u64,
    /// Of the latest.
    pub at: Timestamp,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TriggerPage {
    /// Newest first.
    pub triggers: Vec<TriggerOutcome>,
    pub has_more: bool,
    /// Where the next page starts. Nothing older has been searched, so even an empty page can have one.
    pub next: Option<Place>,
}

/// A message, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct TriggerOutcome {
    #[serde(flatten)]
    pub trigger: TriggerRow,
    /// Unset unless it was for the assessor to decide.
    pub decision: Option<DecisionRow>,
    /// The Tickets that it has opened or reached.
    pub tickets: Vec<TicketId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DecisionPage {
    /// Newest first.
    pub decisions: Vec<DecisionOutcome>,
    pub has_more: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct DecisionOutcome {
    #[serde(flatten)]
    pub decision: DecisionRow,
    /// The Tickets that its message has opened or reached.
    pub tickets: Vec<TicketId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct TriggerRow {
    pub id: TriggerId,
    pub disposition: Disposition,
    pub reason: Option<String>,
    /// What the reason is about: the sender, the conversation, or what the body lacks.
    pub value: Option<String>,
    pub actor: Option<String>,
    pub at: Timestamp,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DecisionRow {
    pub trigger: TriggerId,
    pub state: DecisionState,
    pub verdict: Option<Verdict>,
    pub reason: Option<String>,
    pub policy_revision: Option<u32>,
    pub deferrals: u32,
    pub next_at: Option<Timestamp>,
    pub at: Timestamp,
    pub actor: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Channels {
    pub pending: Vec<DeliveryRow>,
    pub dropped: Vec<DeliveryRow>,
    /// A page has that slice of each of the two.
    pub page: Paging,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryRow {
    pub id: OutboundId,
    #[serde(serialize_with = "crate::records::ids::empty_if_none")]
    #[ts(as = "TicketId")]
    pub ticket: Option<TicketId>,
    pub attempts: u32,
    pub next_at: Timestamp,
    pub reason: Option<String>,
    pub channel: SourceId,
    pub is_source_removed: bool,
    pub text: String,
}

/// Since the engine's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub struct AssessmentCounts {
    pub accepted: u64,
    pub ignored: u64,
    pub deferred: u64,
}
