//! Sources, Triggers and Threads.

use async_trait::async_trait;
use concierge_ports::records::ids::{ThreadKey, TriggerId};
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::trigger::{Thread, Trigger};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::search::{FoundTriggers, TriggerSearch};
use concierge_ports::store::traits::{Followers, SourceStore, TriggerQuery};
use concierge_sql::{Record, last_with_prefix};

use crate::PostgresStore;
use crate::sql::{Bind, code};

#[async_trait]
impl SourceStore for PostgresStore {
    async fn sources(&self) -> StoreResult<Vec<Source>> {
        self.select("ORDER BY id", &[]).await
    }

    async fn trigger(&self, id: &TriggerId) -> StoreResult<Option<Trigger>> {
        self.find("WHERE id = $1", &[id]).await
    }

    async fn triggers(&self, query: TriggerQuery, limit: u32) -> StoreResult<Vec<Trigger>> {
        let (clauses, params): (_, &[&dyn Bind]) = match &query {
            TriggerQuery::Of { source: None, disposition: None } => ("ORDER BY", &[]),
            TriggerQuery::Of { source: None, disposition: Some(disposition) } => {
                ("WHERE disposition = $2 ORDER BY", &[&code(disposition)])
            }
            TriggerQuery::Of { source: Some(source), disposition: None } => {
                ("WHERE source = $2 ORDER BY created_at DESC,", &[source])
            }
            TriggerQuery::Of { source: Some(source), disposition: Some(disposition) } => {
                ("WHERE source = $2 AND disposition = $3 ORDER BY created_at DESC,", &[source, &code(disposition)])
            }
            TriggerQuery::AdmittedOn(thread) => {
                ("WHERE thread_key = $2 AND disposition = 'stored' ORDER BY created_at DESC,", &[thread])
            }
        };
        self.select(&format!("{clauses} seq DESC LIMIT $1"), &[&[&limit as &dyn Bind], params].concat()).await
    }

    async fn search_triggers(&self, search: TriggerSearch) -> StoreResult<FoundTriggers> {
        super::search::triggers(self, &search).await
    }

    async fn followers(&self, key: &ThreadKey) -> StoreResult<Followers> {
        // Each row has the Thread, and then the origin of a subscription with its Ticket, if there is any.
        let sql = format!(
            "SELECT $1, coalesce(thread.revision, 0), coalesce(thread.watched, false), coalesce(thread.state, '{{}}'),
               s.origin, t.*
             FROM (SELECT) one_row LEFT JOIN thread ON thread.key = $1
             LEFT JOIN (subscription s JOIN (SELECT {} FROM ticket) t ON t.id = s.ticket_id) ON s.thread_key = $1
               AND (t.status IN ('queued', 'running') OR s.seq = (SELECT max(seq) FROM subscription WHERE thread_key = $1))
             ORDER BY s.seq",
            Ticket::COLUMNS
        );
        let mut followers = Followers { thread: Thread::default(), live: Vec::new(), last: None };
        for (thread, follower) in self.all::<(Thread, Option<(String, Ticket)>)>(&sql, &[key]).await? {
            followers.thread = thread;
            match follower {
                Some((origin, ticket)) if ticket.status().is_open() => {
                    followers.live.push((ticket, origin.parse().unwrap_or_default()));
                }
                Some((_, ticket)) if followers.live.is_empty() => followers.last = Some(ticket),
                _ => {}
            }
        }
        Ok(followers)
    }

    async fn watched_threads(&self, prefix: &str) -> StoreResult<Vec<Thread>> {
        self.select("WHERE watched AND key BETWEEN $1 AND $2 ORDER BY key", &[&prefix, &last_with_prefix(prefix)]).await
    }
}
