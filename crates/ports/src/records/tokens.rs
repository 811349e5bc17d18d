//! What model calls use up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::records::ids::TicketId;
use crate::records::time::Timestamp;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    /// Shown, but not counted against a budget.
    pub cache_read: u64,
}

impl Tokens {
    pub fn counted(self) -> u64 {
        self.input.saturating_add(self.output)
    }

    /// What it has more of than `earlier`.
    pub fn beyond(self, earlier: Self) -> Self {
        Self {
            input: self.input.saturating_sub(earlier.input),
            output: self.output.saturating_sub(earlier.output),
            cache_read: self.cache_read.saturating_sub(earlier.cache_read),
        }
    }
}

/// By `provider/model`. The empty name has the tokens whose model was not recorded.
pub type TokensByModel = BTreeMap<String, Tokens>;

/// Stands in place of a Ticket's id for what Routers have spent.
pub const ROUTERS: &str = "(routers)";

/// What one Ticket used of one model on one day.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spending {
    /// The day's start.
    pub day: Timestamp,
    /// Unset for the assessor and for a sum over Tickets. What Routers have spent is under [`ROUTERS`].
    pub ticket: Option<TicketId>,
    pub project: Option<String>,
    /// Empty if it was not recorded.
    pub model: String,
    pub tokens: Tokens,
}

impl std::iter::Sum for Tokens {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut sum, part| {
            sum += part;
            sum
        })
    }
}

impl std::ops::AddAssign for Tokens {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cache_read = self.cache_read.saturating_add(more.cache_read);
    }
}
