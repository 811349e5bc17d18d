//! What the operator has written on a line of a result's diff.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct LineComment {
    pub path: String,
    pub line: u32,
    /// Whether the diff removes the line. Its number is then that of the older file.
    pub is_removed: bool,
    /// The beginning of the line.
    pub code: String,
    pub text: String,
}
