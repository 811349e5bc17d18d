//! What holds for the whole installation.

use std::collections::BTreeMap;

use async_trait::async_trait;
use concierge_ports::records::host::Host;
use concierge_ports::records::ids::ScheduleId;
use concierge_ports::records::installation::{Alert, Installation, Pulse, Tally};
use concierge_ports::records::schedule::Schedule;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::tokens::{Spending, Tokens};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::{ALERTS_LISTED, InstallationStore, SpendingQuery};
use concierge_sql::{NEXT_SCHEDULE, SPENDING_SUMS};

use crate::PostgresStore;

#[async_trait]
impl InstallationStore for PostgresStore {
    async fn installation(&self) -> StoreResult<Installation> {
        Ok(self.find("", &[]).await?.unwrap_or_default())
    }

    async fn daily_spend(&self, day: Timestamp) -> StoreResult<Tokens> {
        Ok(self.find("WHERE day = $1", &[&day]).await?.unwrap_or_default())
    }

    async fn spending(&self, query: SpendingQuery) -> StoreResult<Vec<Spending>> {
        let SpendingQuery { from, until, project, tickets, by_ticket } = query;
        let (from, until) = (from.unwrap_or(Timestamp(i64::MIN)), until.unwrap_or(Timestamp(i64::MAX)));
        if tickets.is_none() && !by_ticket {
            return self.all(SPENDING_SUMS, &[&from, &until, &project]).await;
        }
        let of_tickets = if tickets.is_some() { "ticket_id IN (SELECT unnest($5))" } else { "$5 IS NULL" };
        let sql = format!(
            "SELECT day, CASE WHEN $4 THEN ticket_id ELSE '' END, project, model,
               sum(input)::bigint, sum(output)::bigint, sum(cache_read)::bigint FROM spending
             WHERE day >= $1 AND day < $2 AND ($3 IS NULL OR project = $3) AND {of_tickets} GROUP BY 1, 2, 3, 4"
        );
        let tickets = tickets.map(|ids| Vec::from_iter(ids.into_iter().map(|id| id.0)));
        self.all(&sql, &[&from, &until, &project, &by_ticket, &tickets]).await
    }

    async fn alerts(&self) -> StoreResult<Vec<Alert>> {
        self.reversed("ORDER BY raised_at DESC, seq DESC LIMIT $1", &[&ALERTS_LISTED]).await
    }

    async fn alert(&self, id: &str) -> StoreResult<Option<Alert>> {
        self.find("WHERE id = $1", &[&id]).await
    }

    async fn hosts(&self) -> StoreResult<Vec<Host>> {
        self.select("ORDER BY id", &[]).await
    }

    async fn tallies(&self) -> StoreResult<BTreeMap<Tally, u64>> {
        let sums = self.all::<(Tally, u64)>("SELECT name, sum(count)::bigint FROM tally GROUP BY name", &[]);
        sums.await.map(BTreeMap::from_iter)
    }

    async fn remembered(&self, key: &str) -> StoreResult<Option<String>> {
        self.maybe("SELECT value FROM kv WHERE key = $1", &[&key]).await
    }

    async fn schedule(&self, id: &ScheduleId) -> StoreResult<Option<Schedule>> {
        self.find("WHERE id = $1", &[&id.as_str()]).await
    }

    async fn schedules(&self) -> StoreResult<Vec<Schedule>> {
        self.select("ORDER BY id", &[]).await
    }

    async fn next_schedule(&self) -> StoreResult<Option<Schedule>> {
        self.find(NEXT_SCHEDULE, &[]).await
    }

    async fn ping(&self) -> StoreResult<Pulse> {
        let tickets = self.one("SELECT coalesce(sum(count), 0)::bigint FROM census WHERE moment = 'ever'", &[]).await?;
        Ok(Pulse { tickets, location: self.0.location.clone() })
    }
}
