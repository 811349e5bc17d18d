//! What the engine has found out about a result's tests, by running the project's check on parts of the change.

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::CommitId;
use crate::why::Why;

codes! {
    "snake_case",
    /// A project's `prove`.
    #[derive(Default)]
    pub enum ProvePolicy {
        /// The finding is shown, and only a change to what the old tests expect holds a result back.
        #[default]
        Shown,
        Required,
        Never,
    }
}

codes! {
    "snake_case",
    #[derive(Default)]
    pub enum ProofFinding {
        /// The runs have not ended yet.
        #[default]
        Pending,
        /// The result changes no code.
        NotNeeded,
        NoTests,
        /// The base passes the check, and fails it with the result's tests.
        Proven,
        PassesWithout,
        /// The result changes tests inside source files, which cannot be run apart from the code.
        Unseen,
        /// The runs say nothing, as when the base fails by itself.
        Inconclusive,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proof {
    pub commit: CommitId,
    pub finding: ProofFinding,
    /// How the tests fail without the change, or why the runs say nothing.
    pub output: Option<Why>,
    /// The first of the source files whose own tests the result changes.
    pub unseen: Vec<String>,
    /// Set unless the base's tests are known to pass on the result's code.
    pub old_tests: Option<OldTests>,
}

/// Tests of the base that a result has changed or removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OldTests {
    pub files: Vec<String>,
    /// False if they could not be run on the result's code.
    pub have_failed: bool,
    /// How they failed, or why they could not be run.
    pub output: Why,
}

impl Proof {
    /// Whether the result changes code, and no test is shown to need that change.
    pub fn is_unproven(&self) -> bool {
        !matches!(self.finding, ProofFinding::Proven | ProofFinding::NotNeeded)
    }
}
