//! Tickets, slots and subscriptions.

use async_trait::async_trait;
use concierge_ports::records::ids::{HostId, TicketId};
use concierge_ports::records::ticket::{Subscription, Ticket};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::search::{Found, Search};
use concierge_ports::store::traits::{OpenCounts, TicketQuery, TicketStore};
use concierge_sql::last_with_prefix;
use tokio::time::timeout;

use crate::sql::{Bind, code, json};
use crate::{CALL_TIMEOUT, PostgresStore, discard, timed_out};

#[async_trait]
impl TicketStore for PostgresStore {
    async fn ticket(&self, id: &TicketId) -> StoreResult<Option<Ticket>> {
        self.find("WHERE id = $1", &[id]).await
    }

    async fn tickets(&self, query: TicketQuery, limit: u32) -> StoreResult<Vec<Ticket>> {
        let (clauses, params): (_, &[&dyn Bind]) = match &query {
            TicketQuery::Open => ("WHERE status IN ('queued', 'running') ORDER BY created_at, seq", &[]),
            TicketQuery::RecentlyClosed => {
                ("WHERE status NOT IN ('queued', 'running') ORDER BY ended_at DESC NULLS LAST, seq DESC", &[])
            }
            TicketQuery::Newest { status: None, offset } => ("ORDER BY created_at DESC, seq DESC OFFSET $2", &[offset]),
            TicketQuery::Newest { status: Some(status), offset } => {
                ("WHERE status = $3 ORDER BY created_at DESC, seq DESC OFFSET $2", &[offset, &code(status)])
            }
            TicketQuery::Running(host) => {
                ("WHERE status = 'running' AND (host IS NULL OR host = $2) ORDER BY created_at, seq", &[host])
            }
            TicketQuery::BoundTo(host) => {
                ("WHERE status IN ('queued', 'running') AND host = $2 ORDER BY created_at, seq", &[host])
            }
            // `SKIP LOCKED` passes over the Tickets that another host is taking at this moment.
            TicketQuery::Ready(host, elsewhere) => (
                "WHERE status = 'queued' AND holds = '[]'
                 AND (host = $2 OR host IS NULL AND (project IS NULL OR project <> ALL ($3)))
                 AND NOT EXISTS (SELECT FROM slot WHERE ticket_id = ticket.id)
                 ORDER BY priority, created_at, seq FOR NO KEY UPDATE SKIP LOCKED",
                &[host, elsewhere],
            ),
            TicketQuery::Holding(hold) => (
                "WHERE status = 'queued' AND holds <> '[]' AND strpos(holds, $2) > 0 ORDER BY created_at, seq",
                &[&json(hold)?],
            ),
            TicketQuery::IdStartsWith(prefix) => {
                ("WHERE id BETWEEN $2 AND $3 ORDER BY id", &[prefix, &last_with_prefix(prefix)])
            }
            TicketQuery::Waking => ("WHERE wake_at IS NOT NULL ORDER BY wake_at, seq", &[]),
            TicketQuery::NeedingAttention => ("WHERE needs IS NOT NULL ORDER BY created_at DESC, seq DESC", &[]),
            TicketQuery::WithArtefact(keys) => (
                "WHERE id = ANY (ARRAY(SELECT ticket_id FROM artefact WHERE key = ANY ($2)))
                 AND status IN ('queued', 'running') ORDER BY created_at + 0, seq",
                &[keys],
            ),
            TicketQuery::Landing(state) => ("WHERE landing = $2 ORDER BY ended_at, seq", &[&code(state)]),
            TicketQuery::LatestLanded => ("WHERE landing = 'landed' ORDER BY ended_at DESC, seq DESC", &[]),
            TicketQuery::Unadopted => ("WHERE revision = 0", &[]),
        };
        self.select(&format!("{clauses} LIMIT $1"), &[&[&limit as &dyn Bind], params].concat()).await
    }

    async fn search(&self, search: Search) -> StoreResult<Found> {
        let mut client = self.connection().await?;
        let found = timeout(CALL_TIMEOUT, super::search::search(&mut client, &search)).await;
        found.inspect_err(|_| discard(client)).map_err(timed_out)?
    }

    async fn open_counts(&self) -> StoreResult<OpenCounts> {
        let sql = "SELECT count(*) FILTER (WHERE status = 'queued'),
            count(*) FILTER (WHERE status = 'queued' AND holds <> '[]'), count(*) FILTER (WHERE status = 'running')
            FROM ticket WHERE status IN ('queued', 'running')";
        self.one(sql, &[]).await.map(|(queued, (held, running))| OpenCounts { queued, held, running })
    }

    async fn slots(&self, host: &HostId) -> StoreResult<Vec<TicketId>> {
        self.all("SELECT ticket_id FROM slot WHERE host = $1 ORDER BY seq", &[host]).await
    }

    async fn subscriptions(&self, ticket: &TicketId) -> StoreResult<Vec<Subscription>> {
        self.select("WHERE ticket_id = $1 ORDER BY created_at, seq", &[ticket]).await
    }

    async fn open_subscriptions(&self, prefix: &str) -> StoreResult<Vec<Subscription>> {
        let sql = "SELECT s.ticket_id, s.thread_key, s.origin, s.created_at
            FROM ticket t JOIN subscription s ON s.ticket_id = t.id
            WHERE t.status IN ('queued', 'running') AND starts_with(s.thread_key, $1)
            ORDER BY t.created_at, t.seq, s.seq";
        self.all(sql, &[&prefix]).await
    }
}
