//! When a Ticket has waited for the operator. The Ticket keeps this itself, since `gc` prunes the log.

use serde::{Deserialize, Serialize};

use crate::records::time::Timestamp;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OperatorWaits {
    /// The start and the end of each wait that is over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub past: Vec<(Timestamp, Timestamp)>,
    /// The start of the wait that is going on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
}

impl OperatorWaits {
    pub fn record(&mut self, now: Timestamp, is_waiting: bool) {
        if is_waiting {
            self.since.get_or_insert(now);
        } else if let Some(start) = self.since.take().filter(|start| *start < now) {
            self.past.push((start, now));
        }
    }

    /// The start and the end of each wait, cut off at `end`.
    pub fn until(&self, end: Timestamp) -> impl Iterator<Item = (Timestamp, Timestamp)> {
        let ongoing = self.since.map(|start| (start, end));
        self.past.iter().copied().chain(ongoing).map(move |(start, stop)| (start.min(end), stop.min(end)))
    }
}
