//! Copying a whole history from one store to another.

use std::collections::BTreeMap;

use concierge_ports::records::host::owner_of;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::installation::InstallationState;
use concierge_ports::records::schedule::ScheduleState;
use concierge_ports::store::effect::Action;
use concierge_ports::store::error::StoreResult;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::row::{Cell, damaged};

/// Every table of version 1.0.0, but for those that a store derives from them. [`tables`] has the later ones too.
pub const TABLES: [&str; 26] = [
    "alert",
    "artefact",
    "ask_memo",
    "blob",
    "channel_message",
    "daily_spend",
    "effect",
    "host",
    "kv",
    "message",
    "notice",
    "policy_version",
    "ref_edge",
    "report",
    "route_log",
    "router",
    "semantic_decision",
    "slot",
    "source",
    "standing",
    "subscription",
    "tally",
    "thread",
    "thread_closure",
    "ticket",
    "trigger_event",
];

/// The tables that migrations have added.
const LATER_TABLES: &[&str] = &["result", "result_part", "spending", "schedule"];

/// Every table that is copied, in the order of their names.
pub fn tables() -> Vec<&'static str> {
    let mut tables = [&TABLES[..], LATER_TABLES].concat();
    tables.sort_unstable();
    tables
}

/// How many rows each table has.
pub type RowCounts = BTreeMap<&'static str, u64>;

/// The next rows of a table, in the order of their insertion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    pub table: &'static str,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Page {
    /// Gives everything that belongs to the host `from` to the host `to`.
    pub fn rename_host(&mut self, from: &HostId, to: &HostId) -> StoreResult<()> {
        let rename = |host: &mut HostId| {
            if host == from {
                host.clone_from(to);
            }
        };
        for (column, cell) in self.rows.iter_mut().flat_map(|row| self.columns.iter().zip(row)) {
            let Cell::Text(text) = cell else { continue };
            match (self.table, column.as_str()) {
                (_, "host") | ("host", "id") if text == from.as_str() => *text = to.to_string(),
                ("alert", "id") | ("kv", "key") if owner_of(text) == Some(from.as_str()) => {
                    *text = text.replacen(&format!(":{from}"), &format!(":{to}"), 1);
                }
                // This is edited as plain JSON, since a row of an older format has keys that `TicketState` would drop.
                ("ticket", "state") => edit(text, |state: &mut serde_json::Value| {
                    let filers = state["filers"].as_array().map_or(0, Vec::len);
                    let of_filers = (0..filers).map(|index| format!("/filers/{index}/host"));
                    let of_landing =
                        ["offer/host", "turn_on", "ordered_through/host"].map(|key| format!("/landing/{key}"));
                    for pointer in of_filers.chain(of_landing) {
                        if let Some(host) =
                            state.pointer_mut(&pointer).filter(|host| host.as_str() == Some(from.as_str()))
                        {
                            *host = to.as_str().into();
                        }
                    }
                })?,
                ("schedule", "state") => edit(text, |state: &mut ScheduleState| {
                    state.filer.iter_mut().for_each(|filer| rename(&mut filer.host));
                })?,
                ("standing", "state") => edit(text, |state: &mut InstallationState| {
                    state.incidents.iter_mut().for_each(|incident| rename(&mut incident.outage.host));
                })?,
                ("effect", "action") => edit(text, |action| {
                    if let Action::Notify { router, .. } = action {
                        rename(&mut router.host);
                    }
                })?,
                _ => {}
            }
        }
        Ok(())
    }
}

fn edit<T: Serialize + DeserializeOwned>(json: &mut String, change: impl FnOnce(&mut T)) -> StoreResult<()> {
    let mut value = serde_json::from_str(json).map_err(damaged)?;
    change(&mut value);
    *json = serde_json::to_string(&value).map_err(damaged)?;
    Ok(())
}
