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

use crate::SqliteStore;
use crate::sql::{Json, Select, Sql, record};

const INSTALLATION: Select = Select::of::<Installation>();
const HOST: Select = Select::of::<Host>();
const ALERT: Select = Select::of::<Alert>();
const SCHEDULE: Select = Select::of::<Schedule>();
const TOKENS: Select = Select::of::<Tokens>();

#[async_trait]
impl InstallationStore for SqliteStore {
    async fn installation(&self) -> StoreResult<Installation> {
        self.look_up(|db| db.one(&INSTALLATION.to_string(), [], record)).await
    }

    async fn daily_spend(&self, day: Timestamp) -> StoreResult<Tokens> {
        let sql = format!("{TOKENS} WHERE day = ?");
        self.look_up(move |db| Ok(db.maybe(&sql, [day.0], record)?.unwrap_or_default())).await
    }

    async fn spending(&self, query: SpendingQuery) -> StoreResult<Vec<Spending>> {
        let SpendingQuery { from, until, project, tickets, by_ticket } = query;
        let (from, until) = (from.map_or(i64::MIN, |at| at.0), until.map_or(i64::MAX, |at| at.0));
        if tickets.is_none() && !by_ticket {
            let sql = SPENDING_SUMS.replace('$', "?");
            return self.read(move |db| db.all(&sql, (from, until, project), record)).await;
        }
        let of_tickets =
            if tickets.is_some() { "ticket_id IN (SELECT value FROM json_each(?5))" } else { "?5 IS NULL" };
        let sql = format!(
            "SELECT day, iif(?4, ticket_id, ''), project, model, sum(input), sum(output), sum(cache_read) FROM spending
             WHERE day >= ?1 AND day < ?2 AND (?3 IS NULL OR project = ?3) AND {of_tickets} GROUP BY 1, 2, 3, 4"
        );
        let params = (from, until, project, by_ticket, tickets.map(Json));
        self.read(move |db| db.all(&sql, params, record)).await
    }

    async fn alerts(&self) -> StoreResult<Vec<Alert>> {
        let sql = format!("{ALERT} ORDER BY raised_at DESC, rowid DESC LIMIT +?");
        self.look_up(move |db| db.reversed(&sql, [ALERTS_LISTED], record)).await
    }

    async fn alert(&self, id: &str) -> StoreResult<Option<Alert>> {
        let params = [id.to_owned()];
        self.look_up(|db| db.maybe(&format!("{ALERT} WHERE id = ?"), params, record)).await
    }

    async fn hosts(&self) -> StoreResult<Vec<Host>> {
        self.look_up(|db| db.all(&format!("{HOST} ORDER BY id"), [], record)).await
    }

    async fn tallies(&self) -> StoreResult<BTreeMap<Tally, u64>> {
        let sql = "SELECT name, sum(count) FROM tally GROUP BY name";
        self.read(|db| db.all(sql, [], record::<(Tally, u64)>)).await.map(BTreeMap::from_iter)
    }

    async fn remembered(&self, key: &str) -> StoreResult<Option<String>> {
        let params = [key.to_owned()];
        self.look_up(move |db| db.maybe("SELECT value FROM kv WHERE key = ?", params, |row| row.get(0))).await
    }

    async fn schedule(&self, id: &ScheduleId) -> StoreResult<Option<Schedule>> {
        let params = [id.to_string()];
        self.look_up(|db| db.maybe(&format!("{SCHEDULE} WHERE id = ?"), params, record)).await
    }

    async fn schedules(&self) -> StoreResult<Vec<Schedule>> {
        self.read(|db| db.all(&format!("{SCHEDULE} ORDER BY id"), [], record)).await
    }

    async fn next_schedule(&self) -> StoreResult<Option<Schedule>> {
        self.look_up(|db| db.maybe(&format!("{SCHEDULE} {NEXT_SCHEDULE}"), [], record)).await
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
