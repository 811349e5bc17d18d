//! A Change: every row that one input touches and every effect that it causes.

use crate::records::assessment::{Decision, Policy};
use crate::records::channel::Outbound;
use crate::records::content::{Blob, Edge, LogEntry, Message};
use crate::records::host::Host;
use crate::records::ids::{EffectId, HostId, ScheduleId, SourceId, ThreadKey, TicketId};
use crate::records::installation::{Alert, Installation, Tally};
use crate::records::report::Report;
use crate::records::result::{ResultPart, StoredResult};
use crate::records::router::{AskMemo, Notice, Router, RouterId};
use crate::records::schedule::Schedule;
use crate::records::source::{Health, Polling, Source};
use crate::records::ticket::{Subscription, Ticket};
use crate::records::time::Timestamp;
use crate::records::tokens::{Spending, Tokens};
use crate::records::trigger::{ClosureOutcome, Thread, Trigger};
use crate::store::effect::Effect;

/// Applied in order, whole or not at all. A write whose guard does not hold fails the Change with
/// [`StoreError::Conflict`](crate::store::error::StoreError::Conflict).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    pub writes: Vec<Write>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    /// Guard: the id is new.
    InsertTicket(Box<Ticket>),
    /// Guard: the stored revision is one below this one.
    UpdateTicket(Box<Ticket>),
    /// Replaces the keys under which routing finds the Ticket.
    SetArtefactKeys {
        ticket: TicketId,
        keys: Vec<String>,
    },
    /// Does nothing if the Ticket follows that Thread already.
    Subscribe(Subscription),

    /// Guard: the Ticket holds no slot, and fewer than `limit` are taken on that host.
    TakeSlot {
        host: HostId,
        ticket: TicketId,
        round: u32,
        limit: u32,
    },
    /// Frees the Ticket's slot, unless it was taken in a round after this one.
    FreeSlot {
        ticket: TicketId,
        round: u32,
    },

    /// Guard: the id is new.
    InsertMessage(Message),
    /// Guard: the id is new.
    InsertBlob(Blob),
    /// Guard: the Ticket has no report of that number.
    InsertReport {
        ticket: TicketId,
        report: Report,
    },
    /// Does nothing if an edge of that kind joins the two already.
    Link(Edge),
    Log(LogEntry),
    /// Guard: the stored revision is one below this one, a missing row counting as zero.
    PutResult(Box<StoredResult>),
    /// Replaces that part of that Ticket's result.
    PutResultPart {
        ticket: TicketId,
        part: ResultPart,
        content: Vec<u8>,
    },
    /// Removes every part that is stored under that key.
    DropParts(TicketId),

    /// Guard: the stored revision is one below this one, a missing row counting as zero.
    PutRouter(Router),
    /// Replaces the memo with the same Router and digest.
    RememberAsk(AskMemo),
    /// Removes that Router's memos from before this time.
    ForgetAsks {
        router: RouterId,
        before: Timestamp,
    },
    /// Does nothing if that Router has, or had, a notice with that key.
    PostNotice(Notice),
    /// Removes the Ticket's waiting `progress` notices, for every Router.
    DropProgress(TicketId),
    /// Ends a notice's wait. Its key is remembered. Guard: it is waiting.
    TakeNotice {
        to: RouterId,
        key: String,
    },

    /// Guard: the id is new.
    Enqueue(Effect),
    /// Removes every effect in the lane.
    VoidLane {
        host: HostId,
        lane: String,
    },
    /// Removes the effect. Guard: it is there.
    SettleEffect(EffectId),
    /// Counts one more attempt. Guard: the effect is there.
    DeferEffect {
        id: EffectId,
        due_at: Timestamp,
        error: String,
    },

    /// Writes all but the cursor, the health, the polling and a null config. Guard: the stored revision is one below
    /// this one, a missing row counting as zero.
    PutSource(Box<Source>),
    /// Writes nothing. Guard: the Source is there, with this revision.
    CheckSource {
        id: SourceId,
        revision: u64,
    },
    /// Also removes every subscription to a Thread whose key starts with `prefix`, and stops watching those Threads.
    RemoveSource {
        id: SourceId,
        prefix: String,
    },
    /// Writes those of the three that are set.
    MoveSource {
        id: SourceId,
        cursor: Option<String>,
        health: Option<Health>,
        polling: Option<Polling>,
    },
    /// Guard: the id is new.
    InsertTrigger(Box<Trigger>),
    /// Guard: the stored revision is one below this one, a missing row counting as zero.
    PutThread(Thread),
    /// Replaces an earlier closure of that Thread.
    CloseThread {
        key: ThreadKey,
        outcome: ClosureOutcome,
        at: Timestamp,
        now: Timestamp,
    },
    /// Guard: the stored revision is one below this one, a missing row counting as zero.
    PutDecision(Box<Decision>),
    /// Guard: the revision is new.
    InsertPolicy(Policy),
    /// Does nothing if the id is there, or if the alert `unless_raised` stands.
    QueueOutbound {
        message: Box<Outbound>,
        unless_raised: Option<String>,
    },
    /// Writes all from `state` on. Guard: the stored revision is one below this one.
    UpdateOutbound(Box<Outbound>),
    /// Guard: the stored revision is one below this one, with the same nonce. A missing row counts as zero.
    PutSchedule(Box<Schedule>),
    RemoveSchedule(ScheduleId),

    /// Adds one.
    Count {
        host: HostId,
        tally: Tally,
    },
    ResetTallies(HostId),

    /// Guard: the stored revision is one below this one, a missing row counting as zero.
    PutHost(Host),

    /// Guard: the stored revision is one below this one, a missing row counting as zero.
    PutInstallation(Installation),
    /// Writes nothing. Guard: this is the stored revision.
    CheckInstallation(u64),
    /// Adds to the total of the day that starts at that time.
    AddDailySpend {
        day: Timestamp,
        tokens: Tokens,
    },
    /// Adds to the row of that day, Ticket and model.
    AddSpending(Spending),
    /// An alert that stands already keeps its `raised_at` and takes the new text.
    RaiseAlert(Alert),
    ClearAlert(String),
    /// As `Remember`. Guard: `before` is what is stored under the key.
    Replace {
        key: String,
        before: Option<String>,
        value: String,
    },
    /// Stores a text under a key, such as the config that the engine last ran with.
    Remember {
        key: String,
        value: String,
    },
}
