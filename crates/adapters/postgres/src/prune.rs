//! Pruning old rows, a stretch of their numbers at a time, so that no statement nears the limit of a call.

use concierge_ports::records::time::Timestamp;
use concierge_ports::store::error::StoreResult;
use concierge_sql::pruning::{BATCH, LOG_ROWS, Sweep};

use crate::PostgresStore;
use crate::sql::Statement;
use crate::write::Step;

impl PostgresStore {
    pub(crate) async fn sweep(&self, sweep: &Sweep, until: Timestamp, remove: bool) -> StoreResult<u64> {
        let Sweep { table, condition, action } = sweep;
        let number = if *table == LOG_ROWS.table { "id" } else { "seq" };
        let bounds = format!("SELECT coalesce(min({number}), 0), coalesce(max({number}), 0) FROM {table}");
        let (mut from, last): (u64, u64) = self.one(&bounds, &[]).await?;
        let clauses = format!("WHERE {condition} AND {number} >= $2 AND {number} < $3");
        let mut count = 0;
        while from <= last {
            let to = from + BATCH;
            let found: u64 =
                self.one(&format!("SELECT count(*) FROM {table} {clauses}"), &[&until, &from, &to]).await?;
            if remove && found > 0 {
                let statement = Statement::new(format!("{action} {clauses}"), &[&until, &from, &to]);
                self.run(vec![Step { statement, is_guard: false }]).await?;
            }
            (count, from) = (count + found, to);
        }
        Ok(count)
    }
}
