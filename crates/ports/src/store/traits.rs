//! The database. Lists that are ordered by time break ties by the order of insertion.

use std::collections::BTreeMap;

use async_trait::async_trait;

use crate::records::assessment::{Decision, Policy};
use crate::records::channel::{Outbound, OutboundState};
use crate::records::content::{Blob, Edge, LogEntry, Message};
use crate::records::host::Host;
use crate::records::ids::{
    BlobId, HostId, MessageId, OutboundId, ScheduleId, SourceId, ThreadKey, TicketId, TriggerId,
};
use crate::records::installation::{Alert, Installation, Pulse, Tally};
use crate::records::landing::LandingState;
use crate::records::report::Report;
use crate::records::result::{ResultPart, StoredResult};
use crate::records::router::{AskMemo, Notice, Router, RouterId};
use crate::records::schedule::Schedule;
use crate::records::source::Source;
use crate::records::ticket::{Hold, Origin, Status, Subscription, Ticket};
use crate::records::time::Timestamp;
use crate::records::tokens::{Spending, Tokens};
use crate::records::trigger::{Disposition, Thread, Trigger};
use crate::store::board::PanelStore;
use crate::store::change::Change;
use crate::store::effect::Effect;
use crate::store::error::StoreResult;
use crate::store::pruning::Pruned;
use crate::store::search::{Found, FoundTriggers, Search, TriggerSearch};

pub const ALERTS_LISTED: u32 = 200;

#[async_trait]
pub trait Commits: Send + Sync {
    /// Returns once the Change is on disk.
    async fn commit(&self, change: Change) -> StoreResult<()>;
    /// Counts the filtered Triggers and log rows from that time or before, and with `remove` prunes them. It may take
    /// many transactions, and can be run again if it is cut short.
    async fn prune(&self, until: Timestamp, remove: bool) -> StoreResult<Pruned>;
}

/// Each of these costs what it returns, however long the history is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TicketQuery {
    /// Queued and running, oldest first.
    Open,
    /// Closed, latest `ended_at` first.
    RecentlyClosed,
    /// Newest first, skipping `offset`.
    Newest { status: Option<Status>, offset: u32 },
    /// Running on that host or on none, oldest first.
    Running(HostId),
    /// Queued with no hold and no slot, and bound to that host, or to none and not on one of those projects. By
    /// priority, then oldest first.
    Ready(HostId, Vec<String>),
    /// Open and bound to that host, oldest first.
    BoundTo(HostId),
    /// Queued with that hold, oldest first.
    Holding(Hold),
    /// With a `wake_at`, earliest first.
    Waking,
    /// With `needs`, newest first.
    NeedingAttention,
    /// Open and filed under any of these artefact keys, oldest first.
    WithArtefact(Vec<String>),
    /// With a result in that state, earliest `ended_at` first.
    Landing(LandingState),
    /// With a result that has landed and was not reverted, latest `ended_at` first.
    LatestLanded,
    /// Whose id starts with this, ordered by id.
    IdStartsWith(String),
    /// With revision zero, in any order.
    Unadopted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct OpenCounts {
    /// Held ones included.
    pub queued: u64,
    pub held: u64,
    pub running: u64,
}

#[async_trait]
pub trait TicketStore: Send + Sync {
    async fn ticket(&self, id: &TicketId) -> StoreResult<Option<Ticket>>;
    async fn tickets(&self, query: TicketQuery, limit: u32) -> StoreResult<Vec<Ticket>>;
    async fn open_counts(&self) -> StoreResult<OpenCounts>;
    /// The Tickets that hold a slot on that host.
    async fn slots(&self, host: &HostId) -> StoreResult<Vec<TicketId>>;
    /// Oldest first.
    async fn subscriptions(&self, ticket: &TicketId) -> StoreResult<Vec<Subscription>>;
    /// Subscriptions of open Tickets to Threads whose key starts with `prefix`, oldest Ticket first.
    async fn open_subscriptions(&self, prefix: &str) -> StoreResult<Vec<Subscription>>;
    /// One that goes only by status, need and `since`, and wants no ids, costs as much as its slice. The cost of any
    /// other grows with the number of Tickets.
    async fn search(&self, search: Search) -> StoreResult<Found>;
}

/// Where a method takes a `limit`, it returns the latest that many, oldest first.
#[async_trait]
pub trait ContentStore: Send + Sync {
    async fn message(&self, id: &MessageId) -> StoreResult<Option<Message>>;
    async fn messages(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<Message>>;
    /// The messages of the Ticket whose own Thread this is, oldest first.
    async fn thread_messages(&self, thread: &ThreadKey) -> StoreResult<Vec<Message>>;
    async fn report(&self, ticket: &TicketId, number: u32) -> StoreResult<Option<Report>>;
    async fn reports(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<Report>>;
    async fn blob(&self, id: &BlobId) -> StoreResult<Option<Blob>>;
    async fn blob_summary(&self, id: &BlobId) -> StoreResult<Option<String>>;
    async fn edges_from(&self, reference: &str, limit: u32) -> StoreResult<Vec<Edge>>;
    /// The earliest, oldest first.
    async fn edges_to(&self, reference: &str, limit: u32) -> StoreResult<Vec<Edge>>;
    async fn is_linked(&self, from: &str, to: &str) -> StoreResult<bool>;
    /// In the order of their commits, whatever the clock did.
    async fn log(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<LogEntry>>;
    async fn result(&self, ticket: &TicketId) -> StoreResult<Option<StoredResult>>;
    async fn result_part(&self, ticket: &TicketId, part: &ResultPart) -> StoreResult<Option<Vec<u8>>>;
    /// The keys of parts that begin with [`CONTENT_PREFIX`](crate::records::attachment::CONTENT_PREFIX), each once.
    async fn attached_contents(&self) -> StoreResult<Vec<TicketId>>;
}

#[async_trait]
pub trait RouterStore: Send + Sync {
    async fn router(&self, id: &RouterId) -> StoreResult<Option<Router>>;
    async fn ask_memo(&self, router: &RouterId, digest: &str) -> StoreResult<Option<AskMemo>>;
    /// The host's Routers that owe an answer or have a waiting notice other than `progress`, ordered by id.
    async fn routers_with_mail(&self, host: &HostId) -> StoreResult<Vec<RouterId>>;
    /// The first `limit` waiting notices other than `progress`, in the order of their commits.
    async fn waiting_notices(&self, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>>;
    /// The first `limit` waiting `progress` notices, in the order of their commits.
    async fn waiting_progress(&self, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>>;
}

#[async_trait]
pub trait OutboxStore: Send + Sync {
    /// The first effect of each of the host's lanes, due or not, in the order of their commits.
    async fn lane_heads(&self, host: &HostId) -> StoreResult<Vec<Effect>>;
    async fn lane_head(&self, host: &HostId, lane: &str) -> StoreResult<Option<Effect>>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpendingQuery {
    /// The days that start at this time or later, and before `until`.
    pub from: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub project: Option<String>,
    /// Only these, if it is set.
    pub tickets: Option<Vec<TicketId>>,
    /// Without it, the Tickets of one day, project and model are summed up, under no Ticket.
    pub by_ticket: bool,
}

#[async_trait]
pub trait InstallationStore: Send + Sync {
    async fn installation(&self) -> StoreResult<Installation>;
    async fn daily_spend(&self, day: Timestamp) -> StoreResult<Tokens>;
    /// In any order.
    async fn spending(&self, query: SpendingQuery) -> StoreResult<Vec<Spending>>;
    /// The latest [`ALERTS_LISTED`], oldest first.
    async fn alerts(&self) -> StoreResult<Vec<Alert>>;
    async fn alert(&self, id: &str) -> StoreResult<Option<Alert>>;
    /// Ordered by id.
    async fn hosts(&self) -> StoreResult<Vec<Host>>;
    /// Summed over the hosts. One that was never counted is left out.
    async fn tallies(&self) -> StoreResult<BTreeMap<Tally, u64>>;
    async fn remembered(&self, key: &str) -> StoreResult<Option<String>>;
    /// Proves that the database can be read, at a cost that does not grow with it.
    async fn ping(&self) -> StoreResult<Pulse>;
    async fn schedule(&self, id: &ScheduleId) -> StoreResult<Option<Schedule>>;
    /// Ordered by id.
    async fn schedules(&self) -> StoreResult<Vec<Schedule>>;
    /// One whose `awaited` Ticket has ended, or else the one with the earliest `next_at`, due or not.
    async fn next_schedule(&self) -> StoreResult<Option<Schedule>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TriggerQuery {
    Of { source: Option<SourceId>, disposition: Option<Disposition> },
    AdmittedOn(ThreadKey),
}

/// A Thread and the Tickets that follow it, as of one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Followers {
    /// With revision zero if it was never written.
    pub thread: Thread,
    /// The open ones with the origin of their subscriptions, in the order in which they subscribed.
    pub live: Vec<(Ticket, Origin)>,
    /// The last to subscribe, if none is open.
    pub last: Option<Ticket>,
}

#[async_trait]
pub trait SourceStore: Send + Sync {
    /// Ordered by id.
    async fn sources(&self) -> StoreResult<Vec<Source>>;
    async fn trigger(&self, id: &TriggerId) -> StoreResult<Option<Trigger>>;
    /// Newest first.
    async fn triggers(&self, query: TriggerQuery, limit: u32) -> StoreResult<Vec<Trigger>>;
    async fn search_triggers(&self, search: TriggerSearch) -> StoreResult<FoundTriggers>;
    async fn followers(&self, thread: &ThreadKey) -> StoreResult<Followers>;
    /// Those whose key starts with `prefix`, ordered by key.
    async fn watched_threads(&self, prefix: &str) -> StoreResult<Vec<Thread>>;
}

#[async_trait]
pub trait ChannelStore: Send + Sync {
    async fn outbound(&self, id: &OutboundId) -> StoreResult<Option<Outbound>>;
    /// Newest first, without the dismissed ones if a state is given.
    async fn outbounds(&self, state: Option<OutboundState>, limit: u32) -> StoreResult<Vec<Outbound>>;
    /// The channels with a pending message, in order.
    async fn busy_channels(&self) -> StoreResult<Vec<SourceId>>;
    /// The channel's pending messages, earliest `next_at` first, due or not. It leaves out each that was queued after
    /// a pending one on its Thread with fewer than `overtaken_after` attempts.
    async fn sendable(&self, channel: &SourceId, overtaken_after: u32, limit: u32) -> StoreResult<Vec<Outbound>>;
}

#[async_trait]
pub trait DecisionStore: Send + Sync {
    async fn decision(&self, trigger: &TriggerId) -> StoreResult<Option<Decision>>;
    /// Newest first.
    async fn decisions(&self, limit: u32) -> StoreResult<Vec<Decision>>;
    /// Newest first, those with this plain text in their reason, or in the id, sender or text of their Trigger. The
    /// case of ASCII letters does not matter.
    async fn decisions_holding(&self, text: &str, offset: u32, limit: u32) -> StoreResult<Vec<Decision>>;
    /// Pending with a revision above zero, earliest `next_at` first, due or not.
    async fn pending_decisions(&self, limit: u32) -> StoreResult<Vec<Decision>>;
    /// Latest revision first.
    async fn policies(&self, limit: u32) -> StoreResult<Vec<Policy>>;
}

pub trait Store:
    Commits
    + TicketStore
    + ContentStore
    + RouterStore
    + OutboxStore
    + InstallationStore
    + SourceStore
    + ChannelStore
    + DecisionStore
    + PanelStore
{
}

impl<T> Store for T where
    T: Commits
        + TicketStore
        + ContentStore
        + RouterStore
        + OutboxStore
        + InstallationStore
        + SourceStore
        + ChannelStore
        + DecisionStore
        + PanelStore
{
}

/// The one clock that all hosts agree on.
#[async_trait]
pub trait DatabaseClock: Send + Sync {
    async fn now(&self) -> StoreResult<Timestamp>;
}
