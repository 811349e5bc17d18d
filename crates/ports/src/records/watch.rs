//! What supervision remembers of a Ticket.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::records::ids::SessionId;
use crate::records::time::Timestamp;
use crate::records::tokens::{Tokens, TokensByModel};
use crate::why::Why;

/// Starts afresh with each round. Its durations count only time for which the machine was awake.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    pub probed_at: Timestamp,
    /// When the worker was last seen to advance.
    pub active_at: Timestamp,
    pub marks: Marks,
    /// Whether a report has said something new since the last probe.
    pub has_news: bool,
    pub has_reported: bool,
    pub still_probes: u32,
    pub silent_for: Duration,
    /// The call, job or subagent that the last probe found under way, and for how long it has been.
    pub in_flight: Option<(String, Duration)>,
    pub demand: Option<Demand>,
    /// How much work the worker had done when it was last nudged.
    pub nudged_at_work: Option<u64>,
    pub rescue: Option<Rescue>,
}

/// Values that change when a worker does something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    pub work: u64,
    pub output: u64,
    pub files: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demand {
    pub at: Timestamp,
    pub why: Why,
}

/// How far the lost-worker procedure has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Rescue {
    /// (a) was done. `told`: the Router knows that (b) is due.
    Asked { at: Timestamp, told: bool },
    /// (b) was done. `free_since` is unset while the worker is in a tool call.
    Sent { free_since: Option<Timestamp>, told: bool },
}

/// What a Ticket and those that it replaces have used.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spend {
    pub tokens: Tokens,
    pub ran_for: Duration,
    /// The part of `tokens` that each Session has reported, so that a repeated report adds nothing.
    pub by_session: BTreeMap<SessionId, Tokens>,
    /// The part of `tokens` whose model is known.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub by_model: TokensByModel,
    /// The ask's own budget, in place of `ticketTokenBudget`.
    pub token_budget: Option<u64>,
    /// What had been used when the operator last granted more. A budget counts from here.
    pub tokens_forgiven: u64,
    pub time_forgiven: Duration,
    /// In tokens, so that it follows a change of prices as the total does.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub cost_forgiven: TokensByModel,
    /// The models that the operator lets it use although a budget of money cannot count them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unpriced_allowed: BTreeSet<String>,
    /// The allowances about which the worker was warned.
    pub warned: BTreeSet<String>,
}
