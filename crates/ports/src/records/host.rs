//! The hosts that share a store, and their leases.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::records::ids::HostId;
use crate::records::time::Timestamp;
use crate::why::{self, WhyError};

/// Reads a `hostId`. An error completes the sentence "… must be".
pub fn parse_id(text: &str) -> Result<HostId, WhyError> {
    let is_valid = (1..=64).contains(&text.len()) && text.chars().all(is_id_letter);
    is_valid.then(|| text.into()).ok_or_else(|| why::expected_host_id().into())
}

pub fn is_id_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || ".-_".contains(letter)
}

/// Its times are on the database's clock.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Host {
    pub id: HostId,
    /// Rises by one with each write, starting at one.
    pub revision: u64,
    pub state: HostState,
}

/// A store keeps this as one JSON document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HostState {
    /// Its machine and state directory, to tell two hosts that were given one id apart. Empty with SQLite.
    pub home: String,
    pub renewed_at: Timestamp,
    pub expires_at: Timestamp,
    /// When it came, or came back after being found dead.
    pub joined_at: Timestamp,
    /// Since when it has renewed on time.
    pub steady_since: Timestamp,
    /// Whether another host has found its lease expired.
    pub is_dead: bool,
    /// Whether the operator has said that it will not come back.
    pub is_forgotten: bool,
    /// Its directories that no outbound text may name, whichever host sends it.
    pub local_paths: Vec<String>,
    pub concurrency: u32,
    pub projects: ProjectNames,
}

/// Each project's name, with its `github`.
pub type ProjectNames = BTreeMap<String, Option<String>>;

/// The host that owns an alert or a remembered text, whose name is then `<what>:<host>`, with or without more after it.
pub fn owner_of(name: &str) -> Option<&str> {
    const OF_A_HOST: &[&str] = &[
        "duty",
        "project",
        "provider",
        "remote",
        "config",
        "database",
        "endpoint",
        "host-down",
        "models",
        "preset",
        "router-silent",
        "sandbox",
        "stuck",
        "watchdog",
    ];
    let mut parts = name.split(':');
    parts.next().filter(|what| OF_A_HOST.contains(what)).and(parts.next())
}
