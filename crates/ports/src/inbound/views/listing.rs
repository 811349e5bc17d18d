//! What `superagent_list` answers.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::inbound::views::state::{CheckState, State};
use crate::records::ids::TicketId;
use crate::records::landing::LandingState;
use crate::records::proof::ProofFinding;
use crate::records::ticket::Status;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listed {
    /// Of all that match, and not only of this page.
    pub totals: Totals,
    /// Whether all work is paused.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
    /// The latest few.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alerts: Vec<String>,
    /// The first few that an ask can name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<String>,
    pub tickets: Vec<ListedTicket>,
    /// Names the filters, if no Ticket matches them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Totals {
    pub all: u64,
    /// A status with no Ticket is left out.
    #[serde(flatten)]
    pub by_status: BTreeMap<Status, u64>,
    pub needs_operator: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spent: Option<Spent>,
}

/// Each figure is in words, such as `0.42 USD, 9000 tokens`, so that a Router need only pass it on.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Spent {
    pub total: String,
    /// What has no price.
    pub note: Option<String>,
    pub by_project: serde_json::Map<String, serde_json::Value>,
    pub by_model: serde_json::Map<String, serde_json::Value>,
    pub by_day: serde_json::Map<String, serde_json::Value>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ListedTicket {
    pub id: TicketId,
    pub title: String,
    /// The marker sentence, if the title came from outside.
    pub title_note: Option<&'static str>,
    pub status: Status,
    pub state: State,
    pub check: Option<CheckState>,
    pub proof: Option<ProofFinding>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub changes_old_tests: bool,
    /// The link, while its preview runs.
    pub preview: Option<String>,
    /// For a goal: its progress, and what it waits for.
    pub goal: Option<String>,
    /// The goal that it works for.
    pub part_of: Option<TicketId>,
    /// What the operator can do with it, as words.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub actions: String,
    pub project: Option<String>,
    /// When it last changed, in the host's time zone.
    pub at: String,
    /// Its holds, its step, or `slot`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waits_for: Vec<&'static str>,
    /// Why it is held, why it failed, or why its result does not land.
    pub why: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_operator: bool,
    /// The beginning of its last report.
    pub summary: Option<String>,
    /// Where that report is, if `summary` is not all of it.
    pub read: Option<String>,
    pub landing: Option<LandingState>,
    pub model: Option<String>,
    /// In words, with the tokens.
    pub cost: Option<String>,
}
