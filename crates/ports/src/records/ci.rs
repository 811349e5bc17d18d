//! Changes to CI definitions, which the operator sees before they are pushed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// One content of one file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileVersion {
    pub path: String,
    /// Git's name for the content. It is all zeros for a deletion.
    pub object: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CiChanges {
    /// What the operator is being asked about.
    pub shown: BTreeSet<FileVersion>,
    /// What the operator has let go. Any other content of the same file waits again.
    pub accepted: BTreeSet<FileVersion>,
}

impl CiChanges {
    pub fn is_empty(&self) -> bool {
        self.shown.is_empty() && self.accepted.is_empty()
    }
}
