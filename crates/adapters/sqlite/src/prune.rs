//! Pruning old rows, a stretch of row ids at a time.

use std::time::Duration;

use concierge_ports::records::time::Timestamp;
use concierge_ports::store::error::StoreResult;
use concierge_sql::NewerFormat;
use concierge_sql::pruning::{BATCH, Sweep};
use rusqlite::{Connection, Transaction, TransactionBehavior, params};

use crate::sql::Sql;
use crate::{SqliteStore, schema};

/// The pause between two batches. SQLite has no queue for its lock, so another process gets it only while it is free.
const PAUSE: Duration = Duration::from_millis(25);

impl SqliteStore {
    pub(crate) async fn sweep(&self, sweep: &'static Sweep, until: Timestamp, remove: bool) -> StoreResult<u64> {
        let Sweep { table, condition, action } = sweep;
        let survey = format!("SELECT count(*), min(rowid), max(rowid) FROM {table} WHERE {condition}");
        let (count, first, last): (u64, Option<u64>, Option<u64>) =
            self.read(move |db| db.one(&survey, [until.0], |row| row.try_into())).await?;
        let Some((mut from, last)) = first.zip(last).filter(|_| remove) else { return Ok(count) };
        loop {
            let (statement, known) =
                (format!("{action} WHERE {condition} AND rowid >= $2 AND rowid < $3"), self.format);
            let prune = move |db: &Connection| {
                let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
                let is_ours = NewerFormat::check(schema::format(db)?, known);
                if is_ours.is_ok() {
                    db.run(&statement, params![until.0, from, from + BATCH])?;
                }
                transaction.commit().map(|()| is_ours)
            };
            self.read(prune).await??;
            from += BATCH;
            if from > last {
                return Ok(count);
            }
            tokio::time::sleep(PAUSE).await;
        }
    }
}
