//! The database. Lists that are ordered by time break ties by the order of insertion.

use async_trait::async_trait;

use crate::{
    Alert, AskMemo, Blob, BlobId, Change, Edge, Effect, Hold, HostId, LogEntry, Message, MessageId, Notice, Pulse,
    Report, Router, RouterId, Standing, Status, Subscription, ThreadKey, Ticket, TicketId, Timestamp, Tokens,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// A guard did not hold. Load and decide again.
    #[error("another change came first")]
    Conflict,
    /// Nothing was written. The same call may work later.
    #[error("the disk is full, so nothing was stored. Free some space and try again")]
    Full,
    #[error("the database failed: {0}")]
    Failed(String),
}

pub type StoreResult<T> = Result<T, StoreError>;

#[async_trait]
pub trait Commits: Send + Sync {
    /// Returns once the Change is on disk.
    async fn commit(&self, change: Change) -> StoreResult<()>;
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
    /// Queued with no hold and no slot, bound to that host or to none. By priority, then oldest first.
    Ready(HostId),
    /// Queued with that hold, oldest first.
    Holding(Hold),
    /// With a `wake_at`, earliest first.
    Waking,
    /// With `needs`, newest first.
    NeedingAttention,
    /// Open and filed under any of these artefact keys, oldest first.
    WithArtefact(Vec<String>),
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
    async fn is_linked(&self, from: &str, to: &str) -> StoreResult<bool>;
    /// In the order of their commits, whatever the clock did.
    async fn log(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<LogEntry>>;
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

#[async_trait]
pub trait StandingStore: Send + Sync {
    async fn standing(&self) -> StoreResult<Standing>;
    async fn daily_spend(&self, day: Timestamp) -> StoreResult<Tokens>;
    /// Oldest first.
    async fn alerts(&self) -> StoreResult<Vec<Alert>>;
    async fn remembered(&self, key: &str) -> StoreResult<Option<String>>;
    /// Proves that the database can be read, at a cost that does not grow with it.
    async fn ping(&self) -> StoreResult<Pulse>;
}

pub trait Store: Commits + TicketStore + ContentStore + RouterStore + OutboxStore + StandingStore {}

impl<T: Commits + TicketStore + ContentStore + RouterStore + OutboxStore + StandingStore> Store for T {}
