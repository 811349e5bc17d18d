//! What `concierge gc` takes out of a store.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pruned {
    pub filtered_triggers: u64,
    pub log_rows: u64,
}
