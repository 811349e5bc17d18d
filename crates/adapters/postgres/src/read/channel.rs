//! Outbound messages, and the assessor's decisions and policies.

use async_trait::async_trait;
use concierge_ports::records::assessment::{Decision, Policy};
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::ids::{OutboundId, SourceId, TriggerId};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::{ChannelStore, DecisionStore};

use crate::PostgresStore;
use crate::sql::code;

#[async_trait]
impl ChannelStore for PostgresStore {
    async fn outbound(&self, id: &OutboundId) -> StoreResult<Option<Outbound>> {
        self.find("WHERE id = $1", &[id]).await
    }

    async fn outbounds(&self, state: Option<OutboundState>, limit: u32) -> StoreResult<Vec<Outbound>> {
        let filter = state.map_or("", |_| "WHERE state = $1 AND NOT dismissed");
        self.select(&format!("{filter} ORDER BY seq DESC LIMIT $2"), &[&state.map(code), &limit]).await
    }

    async fn busy_channels(&self) -> StoreResult<Vec<SourceId>> {
        // Hops from one channel to the next in the index, so that a long backlog costs nothing.
        let sql = "WITH RECURSIVE busy (channel) AS (
              SELECT min(channel) FROM channel_message WHERE state = 'pending' UNION ALL
              SELECT (SELECT min(channel) FROM channel_message WHERE state = 'pending' AND channel > busy.channel)
              FROM busy WHERE channel IS NOT NULL)
            SELECT channel FROM busy WHERE channel IS NOT NULL";
        self.all(sql, &[]).await
    }

    async fn sendable(&self, channel: &SourceId, overtaken_after: u32, limit: u32) -> StoreResult<Vec<Outbound>> {
        let clauses = "m WHERE state = 'pending' AND channel = $1 AND NOT EXISTS (
              SELECT FROM channel_message WHERE state = 'pending' AND channel = $1 AND thread = m.thread
              AND seq < m.seq AND attempts < $2)
            ORDER BY next_at, seq LIMIT $3";
        self.select(clauses, &[channel, &overtaken_after, &limit]).await
    }
}

#[async_trait]
impl DecisionStore for PostgresStore {
    async fn decision(&self, trigger: &TriggerId) -> StoreResult<Option<Decision>> {
        self.find("WHERE trigger_id = $1", &[trigger]).await
    }

    async fn decisions(&self, limit: u32) -> StoreResult<Vec<Decision>> {
        self.select("ORDER BY seq DESC LIMIT $1", &[&limit]).await
    }

    async fn decisions_holding(&self, text: &str, offset: u32, limit: u32) -> StoreResult<Vec<Decision>> {
        let clauses = "WHERE strpos(lower(concat_ws(chr(10), trigger_id, reason, (
              SELECT concat_ws(chr(10), t.actor, t.text) FROM trigger_event t WHERE t.id = trigger_id))), $1) > 0
            ORDER BY seq DESC LIMIT $2 OFFSET $3";
        self.select(clauses, &[&text.to_ascii_lowercase(), &limit, &offset]).await
    }

    async fn pending_decisions(&self, limit: u32) -> StoreResult<Vec<Decision>> {
        self.select("WHERE state = 'pending' AND revision > 0 ORDER BY next_at NULLS FIRST, seq LIMIT $1", &[&limit])
            .await
    }

    async fn policies(&self, limit: u32) -> StoreResult<Vec<Policy>> {
        self.select("ORDER BY revision DESC LIMIT $1", &[&limit]).await
    }
}
