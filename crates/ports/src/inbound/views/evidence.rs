//! What the engine itself can show of a result: the proof of its tests, and its preview.

use serde::Serialize;
use ts_rs::TS;

use crate::records::ids::CommitId;
use crate::records::preview::PreviewState;
use crate::records::proof::ProofFinding;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ProofView {
    pub commit: CommitId,
    pub finding: ProofFinding,
    /// The finding, in a sentence.
    pub summary: String,
    /// How the tests fail without the change, or why the runs say nothing.
    pub output: Option<String>,
    pub old_tests: Option<OldTestsView>,
}

/// The result changes what the base's tests expect, or may do so.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OldTestsView {
    /// A sentence that names the files.
    pub summary: String,
    pub files: Vec<String>,
    /// False if they could not be run on the result's code.
    pub have_failed: bool,
    pub output: String,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(optional_fields)]
pub struct PreviewView {
    pub state: PreviewState,
    pub url: Option<String>,
    /// Why it has stopped, or how it has failed, with the end of its log.
    pub why: Option<String>,
}
