//! The effects that wait.

use async_trait::async_trait;
use concierge_ports::{Effect, HostId, OutboxStore, StoreResult};
use rusqlite::{Result, Row};

use crate::SqliteStore;
use crate::sql::{Columns, Sql};

const EFFECT: &str = "SELECT id, host, lane, action, attempts, due_at, last_error, created_at FROM effect";

fn effect(row: &Row) -> Result<Effect> {
    let mut row = Columns::of(row);
    Ok(Effect {
        id: row.id()?,
        host: row.id()?,
        lane: row.get()?,
        action: row.json()?,
        attempts: row.get()?,
        due_at: row.time()?,
        last_error: row.get()?,
        created_at: row.time()?,
    })
}

#[async_trait]
impl OutboxStore for SqliteStore {
    async fn lane_heads(&self, host: &HostId) -> StoreResult<Vec<Effect>> {
        let sql =
            format!("{EFFECT} WHERE seq IN (SELECT min(seq) FROM effect WHERE host = ? GROUP BY lane) ORDER BY seq");
        let params = [host.0.clone()];
        self.look_up(move |db| db.all(&sql, params, effect)).await
    }

    async fn lane_head(&self, host: &HostId, lane: &str) -> StoreResult<Option<Effect>> {
        let sql = format!("{EFFECT} WHERE host = ? AND lane = ? ORDER BY seq LIMIT 1");
        let params = [host.0.clone(), lane.to_owned()];
        self.look_up(move |db| db.maybe(&sql, params, effect)).await
    }
}
