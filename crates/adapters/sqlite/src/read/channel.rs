//! Outbound messages.

use async_trait::async_trait;
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::ids::{OutboundId, SourceId};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::ChannelStore;

use crate::SqliteStore;
use crate::sql::{Select, Sql, code, record};

pub(super) const OUTBOUND: Select = Select::of::<Outbound>();

#[async_trait]
impl ChannelStore for SqliteStore {
    async fn outbound(&self, id: &OutboundId) -> StoreResult<Option<Outbound>> {
        let params = [id.0.clone()];
        self.look_up(move |db| db.maybe(&format!("{OUTBOUND} WHERE id = ?"), params, record)).await
    }

    async fn outbounds(&self, state: Option<OutboundState>, limit: u32) -> StoreResult<Vec<Outbound>> {
        let filter = state.map_or("", |_| "INDEXED BY channel_state WHERE state = ?1 AND NOT dismissed");
        let sql = format!("{OUTBOUND} {filter} ORDER BY rowid DESC LIMIT +?2");
        self.read(move |db| db.all(&sql, (state.map(code), limit), record)).await
    }

    async fn busy_channels(&self) -> StoreResult<Vec<SourceId>> {
        // Hops from one channel to the next in the index, so that a long backlog costs nothing.
        let sql = "WITH RECURSIVE busy(channel) AS (
              SELECT min(channel) FROM channel_message INDEXED BY channel_due WHERE state = 'pending' UNION ALL
              SELECT (SELECT min(channel) FROM channel_message INDEXED BY channel_due
                      WHERE state = 'pending' AND channel > busy.channel) FROM busy WHERE channel IS NOT NULL)
            SELECT channel FROM busy WHERE channel IS NOT NULL";
        self.look_up(|db| db.all(sql, [], record)).await
    }

    async fn sendable(&self, channel: &SourceId, overtaken_after: u32, limit: u32) -> StoreResult<Vec<Outbound>> {
        let sql = format!(
            "{OUTBOUND} m INDEXED BY channel_due WHERE state = 'pending' AND channel = ?1 AND NOT EXISTS (
               SELECT 1 FROM channel_message earlier INDEXED BY channel_thread WHERE state = 'pending' AND channel = ?1
               AND thread = m.thread AND earlier.rowid < m.rowid AND attempts < ?2)
             ORDER BY next_at, rowid LIMIT +?3"
        );
        let params = (channel.0.clone(), overtaken_after, limit);
        self.read(move |db| db.all(&sql, params, record)).await
    }
}
