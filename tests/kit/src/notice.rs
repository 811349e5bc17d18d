//! What the plugin tells a Router.

use serde_json::Value;

/// One piece of news about one Ticket.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub ticket_id: String,
    /// The report's state, `plan` for a goal's plan, or `failed` when the Ticket failed without one.
    pub state: String,
    pub summary: String,
    pub raw: Value,
}

impl Notice {
    /// The news in one message to a Router, oldest first, or `None` if the text is not from the plugin.
    pub fn all_in(text: &str) -> Option<Vec<Self>> {
        let message: Value = serde_json::from_str(text).ok()?;
        let entries = match message["kind"].as_str()? {
            "batch" => ["earlier", "notices"].iter().filter_map(|key| message[key].as_array()).flatten().collect(),
            _ => vec![&message],
        };
        Some(entries.into_iter().filter_map(Self::from_entry).collect())
    }

    fn from_entry(entry: &Value) -> Option<Self> {
        Some(Self {
            ticket_id: entry["ticket_id"].as_str()?.to_owned(),
            state: entry["state"]
                .as_str()
                .unwrap_or(if entry["kind"] == "plan" { "plan" } else { "failed" })
                .to_owned(),
            summary: entry["summary"].as_str().or(entry["error"].as_str())?.to_owned(),
            raw: entry.clone(),
        })
    }
}
