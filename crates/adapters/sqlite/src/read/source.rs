//! Sources, Triggers and Threads.

use async_trait::async_trait;
use concierge_ports::{
    Disposition, Followers, Source, SourceStore, StoreResult, Thread, ThreadKey, Trigger, TriggerId, TriggerQuery,
};
use rusqlite::{Connection, Result, Row, ToSql, params};

use super::ticket;
use crate::SqliteStore;
use crate::sql::{Columns, Sql, code, starting_with};

const TRIGGER: &str = "SELECT id, source, thread_key, actor, human, addressed, coalesce(text, ''), meta, channel, url,
    disposition, reason, at, created_at FROM trigger_event";
const THREAD: &str = "SELECT key, revision, watched, state FROM thread";

fn source(row: &Row) -> Result<Source> {
    let mut row = Columns::of(row);
    Ok(Source {
        id: row.id()?,
        revision: row.get()?,
        kind: row.get()?,
        enabled: row.get()?,
        config: row.lenient_json()?,
        bot_id: row.get()?,
        token_fingerprint: row.get()?,
        since: row.time()?,
        updated_at: row.time()?,
        cursor: row.get()?,
        health: row.lenient_json()?,
        polling: row.json()?,
    })
}

fn trigger(row: &Row) -> Result<Trigger> {
    let mut row = Columns::of(row);
    Ok(Trigger {
        id: row.id()?,
        source: row.id()?,
        thread_key: row.id()?,
        actor: row.get()?,
        human: row.get()?,
        addressed: row.maybe_code()?,
        text: row.get()?,
        meta: row.lenient_json()?,
        channel: row.lenient_json()?,
        url: row.get()?,
        disposition: row.maybe_code()?.unwrap_or(Disposition::Filtered),
        reason: row.get()?,
        at: row.time()?,
        created_at: row.time()?,
    })
}

fn thread(row: &Row) -> Result<Thread> {
    let mut row = Columns::of(row);
    Ok(Thread { key: row.id()?, revision: row.get()?, watched: row.get()?, state: row.json()? })
}

fn triggers(db: &Connection, query: &TriggerQuery, limit: u32) -> Result<Vec<Trigger>> {
    let (clauses, params): (_, &[&dyn ToSql]) = match query {
        TriggerQuery::Of { source: None, disposition: None } => ("ORDER BY", &[]),
        TriggerQuery::Of { source: Some(source), disposition: None } => {
            ("WHERE source = ? ORDER BY created_at DESC,", params![source.0])
        }
        TriggerQuery::Of { source: Some(source), disposition: Some(disposition) } => (
            "INDEXED BY trigger_disposition WHERE disposition = ? AND source = ? ORDER BY created_at DESC,",
            params![code(disposition), source.0],
        ),
        // One index serves both filters, so this takes the latest of each Source and then the latest of those.
        TriggerQuery::Of { source: None, disposition: Some(disposition) } => (
            "WHERE rowid IN (
               WITH RECURSIVE each(source) AS (
                 SELECT min(source) FROM trigger_event WHERE disposition = ?1 UNION ALL
                 SELECT (SELECT min(source) FROM trigger_event WHERE disposition = ?1 AND source > each.source)
                 FROM each WHERE source IS NOT NULL)
               SELECT latest.rowid FROM each CROSS JOIN trigger_event latest WHERE latest.rowid IN (
                 SELECT rowid FROM trigger_event WHERE disposition = ?1 AND source = each.source
                 ORDER BY created_at DESC, rowid DESC LIMIT ?2))
             ORDER BY",
            params![code(disposition), limit],
        ),
        TriggerQuery::AdmittedOn(thread) => (
            "INDEXED BY trigger_thread WHERE thread_key = ? AND disposition = 'stored' ORDER BY created_at DESC,",
            params![thread.0],
        ),
    };
    db.all(&format!("{TRIGGER} {clauses} rowid DESC LIMIT ?"), &*[params, params![limit]].concat(), trigger)
}

fn followers(db: &Connection, key: ThreadKey) -> Result<Followers> {
    let thread = db.maybe(&format!("{THREAD} WHERE key = ?"), [&key.0], thread)?;
    let subscribed = "SELECT s.ticket_id, s.origin, t.status IN ('queued', 'running')
        FROM subscription s CROSS JOIN ticket t ON t.id = s.ticket_id WHERE s.thread_key = ? ORDER BY s.rowid";
    let subscribed: Vec<(String, _, bool)> = db.all(subscribed, [&key.0], |row| {
        let mut row = Columns::of(row);
        Ok((row.get()?, row.maybe_code()?.unwrap_or_default(), row.get()?))
    })?;
    let load = |id: &String| Ok::<_, rusqlite::Error>(ticket::select(db, "WHERE id = ?", params![id])?.pop());
    let mut live = Vec::new();
    for (id, origin, _) in subscribed.iter().filter(|(_, _, is_open)| *is_open) {
        live.extend(load(id)?.map(|ticket| (ticket, *origin)));
    }
    let last = subscribed.last().filter(|_| live.is_empty()).map(|(id, ..)| load(id)).transpose()?.flatten();
    Ok(Followers { thread: thread.unwrap_or(Thread { key, ..Thread::default() }), live, last })
}

#[async_trait]
impl SourceStore for SqliteStore {
    async fn sources(&self) -> StoreResult<Vec<Source>> {
        let sql = "SELECT id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at, cursor,
            health, polling FROM source ORDER BY id";
        self.look_up(|db| db.all(sql, [], source)).await
    }

    async fn trigger(&self, id: &TriggerId) -> StoreResult<Option<Trigger>> {
        let params = [id.0.clone()];
        self.look_up(move |db| db.maybe(&format!("{TRIGGER} WHERE id = ?"), params, trigger)).await
    }

    async fn triggers(&self, query: TriggerQuery, limit: u32) -> StoreResult<Vec<Trigger>> {
        self.read(move |db| triggers(db, &query, limit)).await
    }

    async fn followers(&self, thread: &ThreadKey) -> StoreResult<Followers> {
        let key = thread.clone();
        self.look_up(move |db| followers(&*db.unchecked_transaction()?, key)).await
    }

    async fn watched_threads(&self, prefix: &str) -> StoreResult<Vec<Thread>> {
        let sql = format!("{THREAD} INDEXED BY thread_watched WHERE watched AND key BETWEEN ? AND ? ORDER BY key");
        let params = starting_with(prefix);
        self.read(move |db| db.all(&sql, params, thread)).await
    }
}
