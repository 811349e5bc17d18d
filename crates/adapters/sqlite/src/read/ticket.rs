//! Tickets, slots and subscriptions.

use async_trait::async_trait;
use concierge_ports::records::ids::{HostId, TicketId};
use concierge_ports::records::ticket::{Subscription, Ticket};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::search::{Found, Search};
use concierge_ports::store::traits::{OpenCounts, TicketQuery, TicketStore};
use rusqlite::{Connection, Result, Row, ToSql, params};

use crate::SqliteStore;
use crate::sql::{Json, Select, Sql, code, record, starting_with};

/// Up to this many Tickets are read on the caller's thread, without the pool.
const MOST_INLINE_TICKETS: u32 = 32;
const SUBSCRIPTION: Select = Select::of::<Subscription>();
const TICKET: Select = Select::of::<Ticket>();

/// `clauses` follows `FROM ticket`.
pub(super) fn select(db: &Connection, clauses: &str, params: &[&dyn ToSql]) -> Result<Vec<Ticket>> {
    db.all(&format!("{TICKET} {clauses}"), params, record)
}

fn find(db: &Connection, query: &TicketQuery, limit: u32) -> Result<Vec<Ticket>> {
    let (clauses, params): (_, &[&dyn ToSql]) = match query {
        TicketQuery::Open => {
            ("INDEXED BY ticket_open WHERE status IN ('queued', 'running') ORDER BY created_at, rowid", &[])
        }
        TicketQuery::RecentlyClosed => (
            "INDEXED BY ticket_closed WHERE status NOT IN ('queued', 'running') ORDER BY ended_at DESC, rowid DESC",
            &[],
        ),
        TicketQuery::Newest { status: None, offset } => {
            return select(db, "ORDER BY created_at DESC, rowid DESC LIMIT +? OFFSET ?", params![limit, offset]);
        }
        TicketQuery::Newest { status: Some(status), offset } => {
            let clauses = "WHERE status = ? ORDER BY created_at DESC, rowid DESC LIMIT +? OFFSET ?";
            return select(db, clauses, params![code(status), limit, offset]);
        }
        TicketQuery::Running(host) => (
            "INDEXED BY ticket_status WHERE status = 'running' AND coalesce(host, ?1) = ?1 ORDER BY created_at, rowid",
            params![host.0],
        ),
        TicketQuery::BoundTo(host) => (
            "INDEXED BY ticket_bound WHERE status IN ('queued', 'running') AND host = ? ORDER BY created_at, rowid",
            params![host.0],
        ),
        TicketQuery::Ready(host, elsewhere) => (
            "INDEXED BY ticket_ready WHERE status = 'queued' AND holds = '[]' AND coalesce(host, ?1) = ?1
             AND (host = ?1 OR NOT EXISTS (SELECT 1 FROM json_each(?2) WHERE value = state ->> '$.checkout.project'))
             AND id NOT IN (SELECT ticket_id FROM slot) ORDER BY priority, created_at, rowid",
            params![host.0, Json(elsewhere)],
        ),
        TicketQuery::Holding(hold) => (
            "INDEXED BY ticket_held WHERE status = 'queued' AND holds <> '[]' AND instr(holds, ?)
             ORDER BY created_at, rowid",
            params![Json(hold)],
        ),
        TicketQuery::Waking => ("INDEXED BY ticket_waking WHERE wake_at IS NOT NULL ORDER BY wake_at, rowid", &[]),
        TicketQuery::NeedingAttention => {
            ("INDEXED BY ticket_needy WHERE needs IS NOT NULL ORDER BY created_at DESC, rowid DESC", &[])
        }
        TicketQuery::WithArtefact(keys) => (
            "WHERE id IN (SELECT ticket_id FROM artefact WHERE key IN (SELECT value FROM json_each(?)))
             AND +status IN ('queued', 'running') ORDER BY +created_at, rowid",
            params![Json(keys)],
        ),
        TicketQuery::Landing(state) => {
            ("INDEXED BY ticket_landing WHERE landing = ? ORDER BY ended_at, rowid", params![code(state)])
        }
        TicketQuery::LatestLanded => {
            ("INDEXED BY ticket_landing WHERE landing = 'landed' ORDER BY ended_at DESC, rowid DESC", &[])
        }
        TicketQuery::IdStartsWith(prefix) => {
            let [first, last] = starting_with(prefix);
            return select(db, "WHERE id BETWEEN ? AND ? ORDER BY id LIMIT +?", params![first, last, limit]);
        }
        TicketQuery::Unadopted => ("INDEXED BY ticket_unadopted WHERE revision = 0", &[]),
    };
    select(db, &format!("{clauses} LIMIT +?"), &[params, params![limit]].concat())
}

#[async_trait]
impl TicketStore for SqliteStore {
    async fn ticket(&self, id: &TicketId) -> StoreResult<Option<Ticket>> {
        let id = id.clone();
        self.look_up(move |db| Ok(select(db, "WHERE id = ?", params![id.0])?.pop())).await
    }

    async fn tickets(&self, query: TicketQuery, limit: u32) -> StoreResult<Vec<Ticket>> {
        let is_short = match query {
            TicketQuery::Running(_) => true,
            TicketQuery::Holding(_) | TicketQuery::Newest { .. } => false,
            _ => limit <= MOST_INLINE_TICKETS,
        };
        let query = move |db: &Connection| find(db, &query, limit);
        if is_short { self.look_up(query).await } else { self.read(query).await }
    }

    async fn search(&self, search: Search) -> StoreResult<Found> {
        self.read(move |db| super::search::search(db, &search)).await
    }

    async fn open_counts(&self) -> StoreResult<OpenCounts> {
        let sql = "SELECT (SELECT count(*) FROM ticket WHERE status = 'queued'),
            (SELECT count(*) FROM ticket INDEXED BY ticket_held WHERE status = 'queued' AND holds <> '[]'),
            (SELECT count(*) FROM ticket WHERE status = 'running')";
        let counts = |row: &Row| Ok(OpenCounts { queued: row.get(0)?, held: row.get(1)?, running: row.get(2)? });
        self.read(move |db| db.one(sql, [], counts)).await
    }

    async fn slots(&self, host: &HostId) -> StoreResult<Vec<TicketId>> {
        let (sql, host) = ("SELECT ticket_id FROM slot WHERE host = ? ORDER BY rowid", host.clone());
        self.look_up(move |db| db.all(sql, [host.0], record)).await
    }

    async fn subscriptions(&self, ticket: &TicketId) -> StoreResult<Vec<Subscription>> {
        let sql = format!("{SUBSCRIPTION} WHERE ticket_id = ? ORDER BY created_at, rowid");
        let ticket = ticket.clone();
        self.look_up(move |db| db.all(&sql, [ticket.0], record)).await
    }

    async fn open_subscriptions(&self, prefix: &str) -> StoreResult<Vec<Subscription>> {
        let sql = "SELECT s.ticket_id, s.thread_key, s.origin, s.created_at
            FROM ticket t INDEXED BY ticket_open CROSS JOIN subscription s ON s.ticket_id = t.id
            WHERE t.status IN ('queued', 'running') AND substr(s.thread_key, 1, length(?1)) = ?1
            ORDER BY t.created_at, t.rowid, s.rowid";
        let prefix = prefix.to_owned();
        self.read(move |db| db.all(sql, [prefix], record)).await
    }
}
