//! Sources, Triggers and Threads.

use async_trait::async_trait;
use concierge_ports::records::ids::{ThreadKey, TriggerId};
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::Origin;
use concierge_ports::records::trigger::{Thread, Trigger};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::search::{FoundTriggers, TriggerSearch};
use concierge_ports::store::traits::{Followers, SourceStore, TriggerQuery};
use rusqlite::{Connection, Result, ToSql, params};

use super::ticket;
use crate::SqliteStore;
use crate::sql::{Select, Sql, code, record, snapshot, starting_with};

const SOURCE: Select = Select::of::<Source>();
const TRIGGER: Select = Select::of::<Trigger>();
const THREAD: Select = Select::of::<Thread>();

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
                 ORDER BY created_at DESC, rowid DESC LIMIT +?2))
             ORDER BY",
            params![code(disposition), limit],
        ),
        TriggerQuery::AdmittedOn(thread) => (
            "INDEXED BY trigger_thread WHERE thread_key = ? AND disposition = 'stored' ORDER BY created_at DESC,",
            params![thread.0],
        ),
    };
    db.all(&format!("{TRIGGER} {clauses} rowid DESC LIMIT +?"), &*[params, params![limit]].concat(), record)
}

fn followers(db: &Connection, key: ThreadKey) -> Result<Followers> {
    let thread = db.maybe(&format!("{THREAD} WHERE key = ?"), [&key.0], record)?;
    let subscribed = "SELECT s.ticket_id, s.origin, t.status IN ('queued', 'running')
        FROM subscription s CROSS JOIN ticket t ON t.id = s.ticket_id WHERE s.thread_key = ? ORDER BY s.rowid";
    let subscribed: Vec<(String, Origin, bool)> = db.all(subscribed, [&key.0], |row| {
        Ok((row.get(0)?, row.get::<_, String>(1)?.parse().unwrap_or_default(), row.get(2)?))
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
        let sql = format!("{SOURCE} ORDER BY id");
        self.look_up(move |db| db.all(&sql, [], record)).await
    }

    async fn trigger(&self, id: &TriggerId) -> StoreResult<Option<Trigger>> {
        let params = [id.0.clone()];
        self.look_up(move |db| db.maybe(&format!("{TRIGGER} WHERE id = ?"), params, record)).await
    }

    async fn triggers(&self, query: TriggerQuery, limit: u32) -> StoreResult<Vec<Trigger>> {
        self.read(move |db| triggers(db, &query, limit)).await
    }

    async fn search_triggers(&self, search: TriggerSearch) -> StoreResult<FoundTriggers> {
        self.read(move |db| super::search::triggers(db, &search)).await
    }

    async fn followers(&self, thread: &ThreadKey) -> StoreResult<Followers> {
        let key = thread.clone();
        self.look_up(move |db| snapshot(db, || followers(db, key))).await
    }

    async fn watched_threads(&self, prefix: &str) -> StoreResult<Vec<Thread>> {
        let sql = format!("{THREAD} INDEXED BY thread_watched WHERE watched AND key BETWEEN ? AND ? ORDER BY key");
        let params = starting_with(prefix);
        self.read(move |db| db.all(&sql, params, record)).await
    }
}
