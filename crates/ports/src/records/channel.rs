//! Messages on their way out.

use std::error::Error;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::codes;
use crate::records::ids::{OutboundId, SourceId, ThreadKey, TicketId};
use crate::records::time::Timestamp;
use crate::why::{self, InEnglish, Locale, Why};

codes! { "snake_case",
    #[derive(Default)]
    pub enum OutboundState { #[default] Pending, Sent, Dropped }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outbound {
    /// The receiver's key for it, the same on every attempt.
    pub id: OutboundId,
    /// Rises by one with each update, starting at zero.
    #[serde(skip)]
    pub revision: u64,
    #[serialize_always]
    #[serde(serialize_with = "crate::records::ids::empty_if_none")]
    pub ticket_id: Option<TicketId>,
    pub channel: SourceId,
    pub thread: ThreadKey,
    pub address: Value,
    pub text: String,
    pub state: OutboundState,
    /// How often it has failed.
    pub attempts: u32,
    pub next_at: Timestamp,
    /// The last failure.
    #[serde(serialize_with = "serde_with::As::<Option<InEnglish>>::serialize")]
    pub reason: Option<Why>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Whether the operator has given it up, so that it is no part of the backlog.
    pub dismissed: bool,
}

/// Each reason says what happened, and holds no secret and no URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SendFailure {
    /// A 410: it will never arrive.
    Gone(Why),
    /// Another 4xx that is no rate limit: it will not arrive until somebody mends something.
    Rejected(Why),
    /// The network, a timeout, a 5xx or a rate limit.
    Later { why: Why, retry_after: Option<Duration> },
}

impl SendFailure {
    /// What an HTTP status that is no success means.
    pub fn of_status(status: u16, why: Why, retry_after: Option<Duration>) -> Self {
        match status {
            410 => Self::Gone(why::destination_gone(why)),
            408 | 429 | 500.. => Self::Later { why, retry_after },
            _ => Self::Rejected(why),
        }
    }

    /// Only the innermost cause is kept: the outer ones name the URL, which may hold a secret.
    pub fn unreachable(error: &(dyn Error + 'static)) -> Self {
        let cause = std::iter::successors(Some(error), |error| (*error).source()).last();
        Self::Later { why: cause.map(Why::quote).unwrap_or_default(), retry_after: None }
    }

    pub fn why(&self) -> &Why {
        let (Self::Gone(why) | Self::Rejected(why) | Self::Later { why, .. }) = self;
        why
    }
}

/// Where a Source's Ticket answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplyTo {
    pub source: SourceId,
    pub thread: ThreadKey,
    pub address: Value,
    /// When it was asked, by the Source's clock.
    pub asked_at: Timestamp,
    /// Whether our fixed lines are to be in Chinese.
    pub chinese: bool,
}

impl ReplyTo {
    pub fn locale(&self) -> Locale {
        if self.chinese { Locale::Chinese } else { Locale::English }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_message_with_no_ticket_has_an_empty_id_in_json() {
        let shown = |ticket_id| json!(Outbound { ticket_id, ..Outbound::default() })["ticketId"].clone();
        assert_eq!([shown(None), shown(Some("t-1".into()))], ["", "t-1"]);
    }
}
