//! What the operator asks about projects, and the answer.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codes;

codes! {
    "snake_case",
    #[derive(Default)]
    pub enum ProjectAction { #[default] List, Add, Set, Remove }
}

codes! {
    "snake_case",
    pub enum TrialState { Pending, Passed, Failed }
}

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ProjectOrder {
    pub action: ProjectAction,
    pub name: Option<String>,
    /// Each is `key=value` with a project's key of the config. An empty value unsets the key.
    pub keys: Option<Vec<String>>,
    pub dry_run: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProjectsView {
    /// What the order has done. It is empty for a list.
    pub message: String,
    /// After a change this has only the project that was added or set.
    pub projects: Vec<ProjectView>,
    /// The trial that the change has asked for.
    #[serde(skip)]
    pub trial_request: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProjectView {
    pub name: String,
    pub path: String,
    /// The commands of a project in the config may hold secrets. They are not shown.
    pub is_in_config: bool,
    pub setup: Option<String>,
    pub check: Option<String>,
    pub preview: Option<String>,
    pub keep: Vec<String>,
    /// An added project as the config would have it.
    pub yaml: Option<String>,
    pub tried: Option<TrialState>,
    /// What the latest trial says to mend.
    pub advice: Option<String>,
}
