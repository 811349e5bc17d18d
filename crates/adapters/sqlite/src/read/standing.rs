//! What holds for the whole installation.

use std::collections::BTreeMap;

use async_trait::async_trait;
use concierge_ports::{
    ALERTS_LISTED, Alert, Host, Pulse, Standing, StandingStore, StoreResult, Tally, Timestamp, Tokens,
};
use rusqlite::{Result, Row};

use crate::SqliteStore;
use crate::sql::{Columns, Sql};

fn standing(row: &Row) -> Result<Standing> {
    let mut row = Columns::of(row);
    Ok(Standing { revision: row.get()?, state: row.json()? })
}

fn host(row: &Row) -> Result<Host> {
    let mut row = Columns::of(row);
    Ok(Host { id: row.id()?, revision: row.get()?, state: row.json()? })
}

fn tokens(row: &Row) -> Result<Tokens> {
    Ok(Tokens { input: row.get(0)?, output: row.get(1)?, cache_read: row.get(2)? })
}

fn alert(row: &Row) -> Result<Alert> {
    let mut row = Columns::of(row);
    Ok(Alert { id: row.get()?, why: row.get()?, detail: row.get()?, raised_at: row.time()? })
}

#[async_trait]
impl StandingStore for SqliteStore {
    async fn standing(&self) -> StoreResult<Standing> {
        self.look_up(|db| db.one("SELECT revision, state FROM standing", [], standing)).await
    }

    async fn daily_spend(&self, day: Timestamp) -> StoreResult<Tokens> {
        let sql = "SELECT input, output, cache_read FROM daily_spend WHERE day = ?";
        self.look_up(move |db| Ok(db.maybe(sql, [day.0], tokens)?.unwrap_or_default())).await
    }

    async fn alerts(&self) -> StoreResult<Vec<Alert>> {
        let sql = "SELECT id, why, detail, raised_at FROM alert ORDER BY raised_at DESC, rowid DESC LIMIT ?";
        self.look_up(|db| db.reversed(sql, [ALERTS_LISTED], alert)).await
    }

    async fn alert(&self, id: &str) -> StoreResult<Option<Alert>> {
        let params = [id.to_owned()];
        self.look_up(|db| db.maybe("SELECT id, why, detail, raised_at FROM alert WHERE id = ?", params, alert)).await
    }

    async fn hosts(&self) -> StoreResult<Vec<Host>> {
        self.look_up(|db| db.all("SELECT id, revision, state FROM host ORDER BY id", [], host)).await
    }

    async fn tallies(&self) -> StoreResult<BTreeMap<Tally, u64>> {
        let sql = "SELECT name, sum(count) FROM tally GROUP BY name";
        self.read(|db| db.all(sql, [], |row| Ok((Columns::of(row).code()?, row.get(1)?))))
            .await
            .map(BTreeMap::from_iter)
    }

    async fn remembered(&self, key: &str) -> StoreResult<Option<String>> {
        let params = [key.to_owned()];
        self.look_up(move |db| db.maybe("SELECT value FROM kv WHERE key = ?", params, |row| row.get(0))).await
    }

    async fn ping(&self) -> StoreResult<Pulse> {
        // No Ticket is ever deleted, so the last row's number is their count.
        let sql = "SELECT coalesce(max(rowid), 0) FROM ticket";
        self.look_up(|db| {
            Ok(Pulse { tickets: db.one(sql, [], |row| row.get(0))?, location: db.path().unwrap_or_default().into() })
        })
        .await
    }
}
