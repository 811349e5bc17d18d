//! The effects that wait.

use async_trait::async_trait;
use concierge_ports::records::ids::HostId;
use concierge_ports::store::effect::Effect;
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::OutboxStore;

use crate::SqliteStore;
use crate::sql::{Select, Sql, record};

const EFFECT: Select = Select::of::<Effect>();

#[async_trait]
impl OutboxStore for SqliteStore {
    async fn lane_heads(&self, host: &HostId) -> StoreResult<Vec<Effect>> {
        let sql =
            format!("{EFFECT} WHERE seq IN (SELECT min(seq) FROM effect WHERE host = ? GROUP BY lane) ORDER BY seq");
        let params = [host.0.clone()];
        self.look_up(move |db| db.all(&sql, params, record)).await
    }

    async fn lane_head(&self, host: &HostId, lane: &str) -> StoreResult<Option<Effect>> {
        let sql = format!("{EFFECT} WHERE host = ? AND lane = ? ORDER BY seq LIMIT 1");
        let params = [host.0.clone(), lane.to_owned()];
        self.look_up(move |db| db.maybe(&sql, params, record)).await
    }
}
