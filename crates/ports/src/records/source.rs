//! A Source: one configured instance of a kind, through which work arrives from outside.

use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::codes;
use crate::records::ids::{SourceId, ThreadKey};
use crate::records::time::Timestamp;
use crate::why::Why;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    pub id: SourceId,
    /// Rises by one with each change by the operator. Zero marks a row of the JavaScript plugin that was not adopted.
    pub revision: u64,
    pub kind: String,
    pub enabled: bool,
    /// A JSON object: the keys of [`CommonConfig`] and the kind's own. Null if the stored text is damaged.
    pub config: Value,
    pub bot_id: Option<String>,
    pub token_fingerprint: Option<String>,
    /// Nothing that happened before this is acted on.
    pub since: Timestamp,
    pub updated_at: Timestamp,

    // These move with the traffic, and leave the revision alone.
    /// For display only.
    pub cursor: Option<String>,
    pub health: Option<Health>,
    pub polling: Polling,
}

impl Source {
    /// A config that cannot be read lists nobody.
    pub fn common(&self) -> CommonConfig {
        CommonConfig::deserialize(&self.config).unwrap_or_default()
    }

    /// What the operator wants done with each event, which is then only data for that.
    pub fn task(&self) -> Option<&str> {
        self.config["task"].as_str()
    }

    /// How many Tickets it may start in an hour.
    pub fn hourly_limit(&self) -> Option<u64> {
        self.config["ticketsPerHour"].as_u64().filter(|limit| *limit > 0)
    }

    /// `<kind>:<instance>:`, with which its Trigger ids and Thread keys begin.
    pub fn prefix(&self) -> String {
        format!("{}:{}:", self.kind, self.id)
    }

    /// The key of the Thread that its kind knows by this name.
    pub fn thread_key(&self, thread: &str) -> ThreadKey {
        (self.prefix() + thread).into()
    }

    /// The name by which the kind knows a Thread, whichever of its Sources made the key.
    pub fn thread_name(key: &ThreadKey) -> Option<&str> {
        key.as_str().splitn(3, ':').nth(2)
    }
}

/// The part of the config that means the same for every kind.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CommonConfig {
    pub token_file: Option<String>,
    pub token_env: Option<String>,
    pub has_token: bool,
    pub policy: AllowList,
    /// The project that its Tickets work on.
    pub project: Option<String>,
    /// The model that they work with, as `provider/model`.
    pub model: Option<String>,
    /// The places in which it may answer although outsiders can read them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answer_in: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AllowList {
    pub allowed: Vec<Listed>,
    pub bots: Vec<Listed>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listed {
    pub id: String,
}

codes! { "snake_case",
    pub enum HealthState { Ready, Working, Error }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    pub state: HealthState,
    #[serde(default)]
    pub detail: Why,
    pub at: Timestamp,
    /// Failed rounds in a row.
    #[serde(default)]
    pub failures: u32,
}

/// A store keeps this as one JSON document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Polling {
    pub polled_at: Timestamp,
    pub due_at: Timestamp,
    /// The kind's own record of how far it has read.
    pub checkpoint: Value,
}

/// A Source with its secret, as read a moment ago.
#[derive(Clone, Debug)]
pub struct Access {
    pub source: Source,
    /// Unset only for a Source that is open on purpose.
    pub secret: Option<SecretString>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SecretPlace {
    File(String),
    Variable(String),
    /// The secret itself, as the config key `notifyUrl` has it. Serializing this fails, so it cannot be stored.
    #[serde(skip)]
    Inline(String),
}

/// The cause of the alert that a Source came from the JavaScript plugin.
pub const UPGRADED: &str = "source-upgraded";

/// The alert that a Source cannot be used.
pub fn problem_alert(id: &SourceId) -> String {
    format!("source:{id}")
}
