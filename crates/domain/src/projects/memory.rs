//! What a host has learnt of a project's check. It is forgotten when the commands change.

use std::time::Duration;

use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::Why;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::text;

/// How many trees' outcomes are remembered.
const TREES: usize = 200;
/// How many failures are remembered with their output.
const FAILURES: usize = 10;
/// This many flakes within [`FLAKE_WINDOW`] raise an alert.
pub const FLAKES: usize = 3;
const FLAKE_WINDOW: Duration = Duration::from_hours(24);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckMemory {
    commands: String,
    /// Git's trees, each with whether it has passed. The latest comes first.
    outcomes: Vec<(String, bool)>,
    /// The trees that have failed in a proof, each with its output. The latest comes first.
    failures: Vec<(String, Why)>,
    /// When a check has lately failed and then passed.
    flakes: Vec<Timestamp>,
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
        stored.filter(|stored| stored.commands == commands).unwrap_or(Self { commands, ..Self::default() })
    }

    /// `None` if the tree has not been tried.
    pub fn has_passed(&self, tree: &str) -> Option<bool> {
        self.outcomes.iter().find(|(tried, _)| tried == tree).map(|(_, has_passed)| *has_passed)
    }

    pub fn note(&mut self, tree: &str, has_passed: bool) {
        self.outcomes.retain(|(tried, _)| tried != tree);
        self.outcomes.insert(0, (tree.into(), has_passed));
        self.outcomes.truncate(TREES);
    }

    pub fn failure(&self, tree: &str) -> Option<&Why> {
        self.failures.iter().find(|(tried, _)| tried == tree).map(|(_, output)| output)
    }

    /// As `note`. The tree has passed if there is no `failure`.
    pub fn note_with_output(&mut self, tree: &str, failure: Option<Why>) {
        self.note(tree, failure.is_none());
        self.failures.retain(|(tried, _)| tried != tree);
        self.failures.splice(..0, failure.map(|output| (tree.into(), output)));
        self.failures.truncate(FAILURES);
    }

    /// Returns whether there have been enough to tell the operator. The count then starts again.
    pub fn note_flake(&mut self, now: Timestamp) -> bool {
        self.flakes.retain(|at| now.since(*at) < FLAKE_WINDOW);
        self.flakes.push(now);
        let is_often = self.flakes.len() >= FLAKES;
        if is_often {
            self.flakes.clear();
        }
        is_often
    }
}
