//! A result that is run for the operator to look at.

use serde::{Deserialize, Serialize};

use crate::codes;
use crate::records::ids::{CommitId, HostId};
use crate::records::router::RouterId;
use crate::why::Why;

codes! {
    "snake_case",
    pub enum PreviewState { Starting, Running, Failed, Stopped }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preview {
    pub state: PreviewState,
    pub commit: CommitId,
    pub host: HostId,
    /// Set while it runs.
    pub url: Option<String>,
    /// Why it has stopped, or how it has failed, with the end of its log.
    pub why: Option<Why>,
    /// The Router that gets the link.
    pub asked_through: Option<RouterId>,
}

impl Preview {
    pub fn is_active(&self) -> bool {
        matches!(self.state, PreviewState::Starting | PreviewState::Running)
    }
}
