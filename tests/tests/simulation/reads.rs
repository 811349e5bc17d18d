//! The store as the core reads it: any read may fail.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use concierge_ports::records::assessment::{Decision, Policy};
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::content::{Blob, Edge, LogEntry, Message};
use concierge_ports::records::host::Host;
use concierge_ports::records::ids::{
    BlobId, HostId, MessageId, OutboundId, ScheduleId, SourceId, ThreadKey, TicketId, TriggerId,
};
use concierge_ports::records::installation::{Alert, Installation, Pulse, Tally};
use concierge_ports::records::report::Report;
use concierge_ports::records::result::{ResultPart, StoredResult};
use concierge_ports::records::router::{AskMemo, Notice, Router, RouterId};
use concierge_ports::records::schedule::Schedule;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::{Subscription, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::{Spending, Tokens};
use concierge_ports::records::trigger::{Thread, Trigger};
use concierge_ports::store::board::{Board, BoardQuery, PanelStore};
use concierge_ports::store::change::Change;
use concierge_ports::store::effect::Effect;
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::search::{Found, FoundTriggers, Search, TriggerSearch};
use concierge_ports::store::traits::{
    ChannelStore, Commits, ContentStore, DecisionStore, Followers, InstallationStore, OpenCounts, OutboxStore,
    RouterStore, SourceStore, SpendingQuery, TicketQuery, TicketStore, TriggerQuery,
};

use crate::engine::now;
use crate::ports::Unreliable;

pub struct UnreliableReads(pub Arc<Unreliable>);

macro_rules! reads {
    ($($store:ident { $($read:ident($($argument:ident: $kind:ty),*) -> $answer:ty;)* })*) => {$(
        #[async_trait]
        impl $store for UnreliableReads {$(
            async fn $read(&self, $($argument: $kind),*) -> StoreResult<$answer> {
                // Without schedules, looking for one draws no fault, so that the other reads keep theirs.
                if stringify!($read) != "next_schedule" || self.0.weather.lock().unwrap().has_schedules {
                    self.0.reach_store()?;
                }
                now(self.0.store.$read($($argument),*))
            }
        )*}
    )*};
}

#[async_trait]
impl Commits for UnreliableReads {
    async fn commit(&self, _: Change) -> StoreResult<()> {
        panic!("a Change went round the port for commits")
    }

    async fn prune(&self, _: Timestamp, _: bool) -> StoreResult<Pruned> {
        panic!("pruning went round the port for commits")
    }
}

reads! {
    TicketStore {
        ticket(id: &TicketId) -> Option<Ticket>;
        tickets(query: TicketQuery, limit: u32) -> Vec<Ticket>;
        search(search: Search) -> Found;
        open_counts() -> OpenCounts;
        slots(host: &HostId) -> Vec<TicketId>;
        subscriptions(ticket: &TicketId) -> Vec<Subscription>;
        open_subscriptions(prefix: &str) -> Vec<Subscription>;
    }
    ContentStore {
        message(id: &MessageId) -> Option<Message>;
        messages(ticket: &TicketId, limit: u32) -> Vec<Message>;
        thread_messages(thread: &ThreadKey) -> Vec<Message>;
        report(ticket: &TicketId, number: u32) -> Option<Report>;
        reports(ticket: &TicketId, limit: u32) -> Vec<Report>;
        blob(id: &BlobId) -> Option<Blob>;
        blob_summary(id: &BlobId) -> Option<String>;
        result(ticket: &TicketId) -> Option<StoredResult>;
        result_part(ticket: &TicketId, part: &ResultPart) -> Option<Vec<u8>>;
        attached_contents() -> Vec<TicketId>;
        edges_to(reference: &str, limit: u32) -> Vec<Edge>;
        edges_from(reference: &str, limit: u32) -> Vec<Edge>;
        is_linked(from: &str, to: &str) -> bool;
        log(ticket: &TicketId, limit: u32) -> Vec<LogEntry>;
    }
    RouterStore {
        router(id: &RouterId) -> Option<Router>;
        ask_memo(router: &RouterId, digest: &str) -> Option<AskMemo>;
        routers_with_mail(host: &HostId) -> Vec<RouterId>;
        waiting_notices(to: &RouterId, limit: u32) -> Vec<Notice>;
        waiting_progress(to: &RouterId, limit: u32) -> Vec<Notice>;
    }
    OutboxStore {
        lane_heads(host: &HostId) -> Vec<Effect>;
        lane_head(host: &HostId, lane: &str) -> Option<Effect>;
    }
    InstallationStore {
        installation() -> Installation;
        daily_spend(day: Timestamp) -> Tokens;
        spending(query: SpendingQuery) -> Vec<Spending>;
        alerts() -> Vec<Alert>;
        alert(id: &str) -> Option<Alert>;
        hosts() -> Vec<Host>;
        tallies() -> BTreeMap<Tally, u64>;
        remembered(key: &str) -> Option<String>;
        ping() -> Pulse;
        schedule(id: &ScheduleId) -> Option<Schedule>;
        schedules() -> Vec<Schedule>;
        next_schedule() -> Option<Schedule>;
    }
    SourceStore {
        sources() -> Vec<Source>;
        trigger(id: &TriggerId) -> Option<Trigger>;
        triggers(query: TriggerQuery, limit: u32) -> Vec<Trigger>;
        search_triggers(search: TriggerSearch) -> FoundTriggers;
        followers(thread: &ThreadKey) -> Followers;
        watched_threads(prefix: &str) -> Vec<Thread>;
    }
    ChannelStore {
        outbound(id: &OutboundId) -> Option<Outbound>;
        outbounds(state: Option<OutboundState>, limit: u32) -> Vec<Outbound>;
        busy_channels() -> Vec<SourceId>;
        sendable(channel: &SourceId, overtaken_after: u32, limit: u32) -> Vec<Outbound>;
    }
    DecisionStore {
        decision(trigger: &TriggerId) -> Option<Decision>;
        decisions(limit: u32) -> Vec<Decision>;
        decisions_holding(text: &str, offset: u32, limit: u32) -> Vec<Decision>;
        pending_decisions(limit: u32) -> Vec<Decision>;
        policies(limit: u32) -> Vec<Policy>;
    }
    PanelStore {
        board(query: BoardQuery) -> Board;
    }
}
