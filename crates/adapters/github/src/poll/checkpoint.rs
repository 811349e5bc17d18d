//! How far a Source has read, and which Threads it has yet to read. All times are on GitHub's clock.

use std::collections::BTreeMap;
use std::time::Duration;

use concierge_ports::records::ids::CommitId;
use concierge_ports::records::source::Source;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::ClosureOutcome;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::Validator;
use crate::config::Config;
use crate::place::{ISSUE, PULL_REQUEST, Place};

/// How long after a comment its notification may appear. On the first read of a Thread, older comments are only
/// background.
pub const NOTIFICATION_LAG: Duration = Duration::from_secs(3600);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    /// The server and the account that this checkpoint belongs to.
    origin: String,
    /// Every notification from before this was read, or is in `pending`.
    pub listed_to: Timestamp,
    pub last_modified: Option<String>,
    /// A pass over the notifications that has pages left.
    pub sweep: Option<Sweep>,
    /// The time of each notification that is already handled, and that the next pass will list again.
    pub taken: BTreeMap<String, Timestamp>,
    pub pending: Vec<Pending>,
    pub followed: BTreeMap<String, Following>,
    /// The last `X-Poll-Interval`.
    pub poll_seconds: u64,
    /// How far each repository has been listed, for a token that gets no notifications.
    pub repositories: BTreeMap<String, Listing>,
    /// The end of a rate limit, by our own clock.
    pub limited_until: Timestamp,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    pub listed_to: Timestamp,
    pub validator: Option<Validator>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sweep {
    pub next_page: String,
    pub started_at: Timestamp,
    pub last_modified: Option<String>,
}

/// A Thread that changed, and has not been read since.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pending {
    pub notification: String,
    pub repository: String,
    pub number: Option<u64>,
    pub kind: String,
    pub title: String,
    pub reason: String,
    pub unread: bool,
    pub updated_at: Timestamp,
    /// Comments from this time on are new.
    pub from: Timestamp,
    pub failures: u32,
    pub retry_at: Timestamp,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Following {
    /// Comments from this time on are new.
    pub from: Timestamp,
    pub validators: Vec<Validator>,
    /// The Thread's key after a rename or a transfer. Its notifications come under that name.
    pub alias: Option<String>,
    /// How and when it ended, if it is a pull request that has.
    pub ending: Option<(ClosureOutcome, Timestamp)>,
    pub failures: u32,
    /// The commit that `has_failed` and the validators below are about.
    pub head: Option<CommitId>,
    pub has_failed: bool,
    pub check_validators: Vec<Validator>,
    /// The pull request's validator. It changes when GitHub finds a conflict.
    pub pull: Option<Validator>,
}

impl Checkpoint {
    /// Reads the stored checkpoint. A missing or damaged one starts over, which only repeats Events.
    pub fn of(source: &Source, config: &Config) -> Self {
        let stored = Self::deserialize(&source.polling.checkpoint).unwrap_or_default();
        let origin = format!("{} {}", config.api_base, config.account.to_ascii_lowercase());
        let listed_to = stored.listed_to.max(source.since);
        if stored.origin == origin {
            Self { listed_to, ..stored }
        } else {
            Self { origin, listed_to, ..Self::default() }
        }
    }

    /// The time from which comments count as new, on a Thread that we first learn of now.
    pub fn horizon(&self) -> Timestamp {
        self.listed_to - NOTIFICATION_LAG
    }
}

impl Pending {
    /// Unset for a subject that is neither an issue nor a pull request.
    pub fn place(&self) -> Option<Place> {
        Place::new(&self.repository, self.number.filter(|_| [ISSUE, PULL_REQUEST].contains(&self.kind.as_str()))?)
    }

    pub fn announcement(&self) -> Value {
        json!({ "reason": self.reason, "notificationId": self.notification, "unread": self.unread })
    }

    /// Whether this entry is for that followed Thread, in any letter case and under its old or its new name.
    pub fn is_about(&self, thread: &str, following: &Following) -> bool {
        self.place().map(|place| place.to_string()).is_some_and(|key| {
            [Some(thread), following.alias.as_deref()].into_iter().flatten().any(|name| name.eq_ignore_ascii_case(&key))
        })
    }
}
