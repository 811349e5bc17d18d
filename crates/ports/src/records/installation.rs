//! What holds for the whole installation rather than for one Ticket.

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::HostId;
use crate::records::incident::{Incident, Outage};
use crate::records::time::Timestamp;
use crate::records::tokens::TokensByModel;
use crate::why::{InEnglish, Why};

/// One row. Before its first write it reads as the default, with revision zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Installation {
    pub revision: u64,
    pub state: InstallationState,
}

/// A store keeps this as one JSON document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InstallationState {
    /// Since when the operator has paused all work.
    pub paused_at: Option<Timestamp>,
    /// Only version 1.0.0 wrote this.
    pub outage: Option<Outage>,
    /// The latest of each service on each host, which may be over.
    pub incidents: Vec<Incident>,
    /// A day, by its start, and what had been spent on it when the operator granted more.
    pub daily_forgiven: Option<(Timestamp, u64)>,
    /// The same for the budget of money.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub daily_cost_forgiven: Option<(Timestamp, TokensByModel)>,
}

impl InstallationState {
    pub fn ongoing_on<'a>(&'a self, host: &'a HostId) -> impl Iterator<Item = &'a Incident> {
        self.incidents
            .iter()
            .filter(move |incident| incident.outage.host == *host && incident.outage.ended_at.is_none())
    }
}

/// Something other than a Ticket that needs the operator. It stands until its cause is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Alert {
    /// Names the cause, so that raising it again adds nothing.
    pub id: String,
    /// A stable English code.
    pub why: String,
    /// What is wrong, and how to mend it.
    #[serde(serialize_with = "serde_with::As::<InEnglish>::serialize")]
    pub detail: Why,
    pub raised_at: Timestamp,
}

/// What a cheap look at the database shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pulse {
    pub tickets: u64,
    /// Where the database is. It holds no secret.
    pub location: String,
}

codes! { "camelCase",
    /// What is counted since an engine's start.
    pub enum Tally { Received, Filtered, OwnDropped, Accepted, Ignored, Deferred }
}
