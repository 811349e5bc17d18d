//! Events from outside, the Triggers that they become, and the Threads that they are on.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::codes;
use crate::records::ids::{CommitId, SourceId, ThreadKey, TicketId, TriggerId};
use crate::records::time::Timestamp;
use crate::why::Why;

/// The reason for refusing what we wrote ourselves.
pub const OWN_MESSAGE: &str = "own_message";
/// The reason for refusing what a kind could not translate.
pub const UNMODELLED: &str = "unmodelled_event";
/// The reason for refusing a message that somebody other than its author may have changed.
pub const EDITED: &str = "edited";
/// The reason for giving up on a Thread that has news for us.
pub const UNREADABLE: &str = "unreadable";

/// The key in an event's `meta` that says that it has details which another event with the same id may lack.
pub const IS_DETAILED: &str = "isDetailed";

codes! { "snake_case",
    pub enum Addressed { Mention, Direct }
}

/// Something that happened outside, as a kind translates it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    /// The same whenever it is replayed, and unique within its Source.
    pub id: String,
    /// Its Thread's key, without the Source's prefix.
    pub thread: String,
    pub actor: Option<String>,
    pub human: bool,
    pub addressed: Option<Addressed>,
    pub text: String,
    pub nature: Nature,
    /// The time of its arrival when unset.
    pub at: Option<Timestamp>,
    pub url: Option<String>,
    /// The core reads only its `title`, [`IS_DETAILED`], the [problem](problem_meta) of a refused event, and its
    /// `files`, which are [`OfferedFile`](crate::outbound::conversation::OfferedFile)s.
    pub meta: Value,
    /// Where a reply goes. The core knows only [a few keys](crate::records::address) of it.
    pub address: Value,
    /// The code of the kind's own reason to refuse it. A kind can refuse, but never admit.
    pub refusal: Option<&'static str>,
    /// What else is on the Thread, oldest first, if the kind knows. It informs, and starts nothing.
    pub background: Arc<[Remark]>,
}

/// The `meta` of an event that is refused for that problem. Tools and the command line show its English text.
pub fn problem_meta(problem: &Why) -> Value {
    json!({"problem": problem.english(), "codedProblem": problem})
}

/// The problem in an event's or a Trigger's `meta`, which may have only the text.
pub fn problem_in(meta: &Value) -> Option<Why> {
    let text = meta["problem"].as_str()?;
    Some(Why::deserialize(&meta["codedProblem"]).unwrap_or_else(|_| Why::quote(text)))
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Nature {
    #[default]
    Message,
    /// A review that asks for something, or an inline comment, on a pull request.
    Review,
    /// It has no actor, and counts only on a pull request of ours whose head is this commit.
    FailedCheck { commit: CommitId },
    /// As a failed check, but the pull request conflicts with its base.
    Conflict { commit: CommitId },
    /// The request is taken back, as by closing its issue. It counts from a listed person, or the Thread's author.
    Withdrawal { by_author: bool },
    /// What was reported has passed, as when an alert stops firing. It ends work that has not started, and starts none.
    Resolution,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub author: Option<String>,
    pub text: String,
    pub at: Timestamp,
}

codes! { "snake_case",
    pub enum Disposition { Stored, Filtered }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trigger {
    pub id: TriggerId,
    pub source: SourceId,
    pub thread_key: ThreadKey,
    pub actor: Option<String>,
    pub human: bool,
    pub addressed: Option<Addressed>,
    /// As it came. It is fenced wherever a model sees it.
    pub text: String,
    pub meta: Value,
    pub channel: Option<Channel>,
    pub url: Option<String>,
    pub disposition: Disposition,
    /// Why it was filtered.
    pub reason: Option<String>,
    pub at: Timestamp,
    pub created_at: Timestamp,
}

/// The way back to a Trigger's sender.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    /// The Source's kind.
    pub source: String,
    pub thread: ThreadKey,
    pub address: Value,
}

/// What we remember of a Thread. Its revision puts its admitted Triggers in one order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thread {
    pub key: ThreadKey,
    /// Rises by one with each write, starting at one.
    pub revision: u64,
    /// Whether it is read although no open Ticket follows it, as an open pull request of ours is.
    pub watched: bool,
    pub state: ThreadState,
}

/// A store keeps this as one JSON document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ThreadState {
    /// Whether we have asked for context, and nothing was admitted since.
    pub has_open_question: bool,
    /// How many messages from bots were admitted since the last from a person, and one more once any was refused.
    pub bot_streak: u32,
    /// On a pull request of ours: the commit that we last pushed.
    pub head: Option<CommitId>,
    /// The Ticket that pushed it.
    pub pushed_by: Option<TicketId>,
    /// How many Tickets its reviews and failed checks have opened.
    pub follow_ups: u32,
}

codes! { "snake_case",
    pub enum ClosureOutcome { Merged, Closed }
}

/// A pull request has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closure {
    /// Its Thread's key, without the Source's prefix.
    pub thread: String,
    pub outcome: ClosureOutcome,
    pub at: Timestamp,
}

/// Where a Trigger stands among those of its Source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct Place {
    /// When it was stored.
    pub at: Timestamp,
    /// The store's own number for it, which breaks ties.
    pub row: u64,
}

impl Place {
    pub const NEWEST: Self = Self { at: Timestamp(i64::MAX), row: i64::MAX as u64 };
    pub const BEFORE_ALL: Self = Self { at: Timestamp(i64::MIN), row: 0 };
}
