//! What a host has learnt of a project's check. It is forgotten when the commands change.

use concierge_ports::outbound::checks::CheckRun;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::HostId;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::text;

/// Of how many commits the outcome is kept.
const COMMITS: usize = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Works {
    #[default]
    Unknown,
    /// From now on nothing counts that passes only in a clone.
    InTree,
    OnlyInClone,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Green,
    /// With a digest of how it failed.
    Red(String),
}

impl Outcome {
    pub fn of(CheckRun { output, .. }: &CheckRun) -> Self {
        // Times and counts differ from run to run.
        let words =
            [&output.stdout, &output.stderr].map(|text| text.replace(|letter: char| letter.is_ascii_digit(), ""));
        if output.succeeded() {
            Self::Green
        } else {
            Self::Red(text::digest(&json!([output.exit_code, words]).to_string()))
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tried {
    pub commit: String,
    pub in_tree: Outcome,
    /// Whether it has passed with what a worker had installed.
    pub passes_with_installs: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckMemory {
    commands: String,
    pub works: Works,
    /// Latest first.
    commits: Vec<Tried>,
}

pub fn key(host: &HostId, project: &str) -> String {
    format!("checks:{host}:{}", project.to_lowercase())
}

/// Changes with anything in the config that may change a check's outcome.
pub fn commands(project: &Project) -> String {
    text::digest(&json!([project.path, project.setup, project.check, project.copy]).to_string())
}

impl CheckMemory {
    pub fn as_stored(stored: Option<&str>) -> Self {
        stored.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    pub fn read(stored: Option<&str>, project: &Project) -> Self {
        let (stored, commands) = (Self::as_stored(stored), commands(project));
        if stored.commands == commands { stored } else { Self { commands, ..Self::default() } }
    }

    pub fn of(&self, commit: &str) -> Option<&Tried> {
        self.commits.iter().find(|tried| tried.commit == commit)
    }

    fn note(&mut self, tried: Tried) {
        self.commits.retain(|other| other.commit != tried.commit);
        self.commits.insert(0, tried);
        self.commits.truncate(COMMITS);
    }

    pub fn base_was_tried(&mut self, tried: Tried) {
        if tried.in_tree == Outcome::Green {
            self.works = Works::InTree;
        }
        self.note(tried);
    }

    /// A worker's commit may pass by needing less than the base does, so it does not take a project out of the clone.
    pub fn commit_passed(&mut self, commit: &str) {
        if self.works == Works::Unknown {
            self.works = Works::InTree;
        }
        self.note(Tried { commit: commit.into(), in_tree: Outcome::Green, passes_with_installs: false });
    }
}
