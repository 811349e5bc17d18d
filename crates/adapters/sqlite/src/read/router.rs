//! Routers and their notices.

use async_trait::async_trait;
use concierge_ports::{AskMemo, HostId, Notice, Router, RouterId, RouterStore, StoreResult};
use rusqlite::{Result, Row};

use crate::SqliteStore;
use crate::sql::{Columns, Sql};

fn router_id(row: &mut Columns) -> Result<RouterId> {
    Ok(RouterId { host: row.id()?, session: row.id()? })
}

fn router(row: &Row) -> Result<Router> {
    let mut row = Columns::of(row);
    Ok(Router { id: router_id(&mut row)?, revision: row.get()?, owes_answer: row.get()?, state: row.json()? })
}

fn memo(row: &Row) -> Result<AskMemo> {
    let mut row = Columns::of(row);
    Ok(AskMemo { router: router_id(&mut row)?, digest: row.get()?, ticket_id: row.id()?, at: row.time()? })
}

fn notice(row: &Row) -> Result<Notice> {
    let mut row = Columns::of(row);
    Ok(Notice {
        to: router_id(&mut row)?,
        key: row.get()?,
        producer: row.code()?,
        ticket_id: row.maybe_id()?,
        body: row.json()?,
        created_at: row.time()?,
    })
}

impl SqliteStore {
    async fn notices(&self, which: &str, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>> {
        let sql = format!(
            "SELECT host, session, key, producer, ticket_id, body, created_at FROM notice {which}
             AND body IS NOT NULL AND host = ? AND session = ? ORDER BY seq LIMIT ?"
        );
        let params = (to.host.0.clone(), to.session.0.clone(), limit);
        self.look_up(move |db| db.all(&sql, params, notice)).await
    }
}

#[async_trait]
impl RouterStore for SqliteStore {
    async fn router(&self, id: &RouterId) -> StoreResult<Option<Router>> {
        let sql = "SELECT host, session, revision, owes_answer, state FROM router WHERE host = ? AND session = ?";
        let params = [id.host.0.clone(), id.session.0.clone()];
        self.look_up(move |db| db.maybe(sql, params, router)).await
    }

    async fn ask_memo(&self, router: &RouterId, digest: &str) -> StoreResult<Option<AskMemo>> {
        let sql = "SELECT host, session, digest, ticket_id, at FROM ask_memo
            WHERE host = ? AND session = ? AND digest = ?";
        let params = [router.host.0.clone(), router.session.0.clone(), digest.to_owned()];
        self.look_up(move |db| db.maybe(sql, params, memo)).await
    }

    async fn routers_with_mail(&self, host: &HostId) -> StoreResult<Vec<RouterId>> {
        let sql = "SELECT host, session FROM router INDEXED BY router_owing WHERE host = ?1 AND owes_answer
            UNION SELECT host, session FROM notice INDEXED BY notice_waiting
            WHERE host = ?1 AND body IS NOT NULL AND producer <> 'progress' ORDER BY session";
        let params = [host.0.clone()];
        self.look_up(move |db| db.all(sql, params, |row| router_id(&mut Columns::of(row)))).await
    }

    async fn waiting_notices(&self, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>> {
        self.notices("INDEXED BY notice_waiting WHERE producer <> 'progress'", to, limit).await
    }

    async fn waiting_progress(&self, to: &RouterId, limit: u32) -> StoreResult<Vec<Notice>> {
        self.notices("INDEXED BY notice_progress WHERE producer = 'progress'", to, limit).await
    }
}
