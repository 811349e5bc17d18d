//! What a host has learnt of a project's check. It is forgotten when the commands change.

use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::{CommitId, HostId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::text;

/// How many commits' outcomes are remembered.
const COMMITS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckMemory {
    commands: String,
    /// Commits, each with whether it has passed. The latest comes first.
    outcomes: Vec<(CommitId, bool)>,
}

pub fn key(host: &HostId, project: &str) -> String {
    format!("checks:{host}:{}", project.to_lowercase())
}

/// A digest of everything in the project's config that may change a check's outcome.
pub fn commands(project: &Project) -> String {
    text::digest(&json!([project.path, project.setup, project.check, project.copy, project.keep]).to_string())
}

impl CheckMemory {
    pub fn read(stored: Option<&str>, project: &Project) -> Self {
        let stored = stored.and_then(|text| serde_json::from_str::<Self>(text).ok());
        let commands = commands(project);
        stored.filter(|stored| stored.commands == commands).unwrap_or(Self { commands, outcomes: Vec::new() })
    }

    /// `None` if the commit has not been tried.
    pub fn has_passed(&self, commit: &CommitId) -> Option<bool> {
        self.outcomes.iter().find(|(tried, _)| tried == commit).map(|(_, has_passed)| *has_passed)
    }

    pub fn note(&mut self, commit: &CommitId, has_passed: bool) {
        self.outcomes.retain(|(tried, _)| tried != commit);
        self.outcomes.insert(0, (commit.clone(), has_passed));
        self.outcomes.truncate(COMMITS);
    }
}
