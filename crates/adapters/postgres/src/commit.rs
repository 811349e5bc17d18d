//! A Change as one transaction, in two round trips: all its statements, and then the commit or the rollback.

use async_trait::async_trait;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Change;
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_ports::store::pruning::Pruned;
use concierge_ports::store::traits::Commits;
use concierge_sql::pruning::{FILTERED_TRIGGERS, LOG_ROWS};
use deadpool_postgres::Client;
use futures_util::future::{MaybeDone, join, join3, maybe_done};
use futures_util::poll;
use tokio::time::timeout;

use crate::listen::CHANNEL;
use crate::schema::READ_FORMAT;
use crate::sql::{failed, failure};
use crate::write::{self, Step};
use crate::{CALL_TIMEOUT, PostgresStore, discard, timed_out};

#[async_trait]
impl Commits for PostgresStore {
    async fn commit(&self, change: Change) -> StoreResult<()> {
        self.run(write::plan(&change.writes)?).await
    }

    async fn prune(&self, until: Timestamp, remove: bool) -> StoreResult<Pruned> {
        Ok(Pruned {
            filtered_triggers: self.sweep(&FILTERED_TRIGGERS, until, remove).await?,
            log_rows: self.sweep(&LOG_ROWS, until, remove).await?,
        })
    }
}

impl PostgresStore {
    pub(crate) async fn run(&self, steps: Vec<Step>) -> StoreResult<()> {
        let (client, store) = (self.connection().await?, self.clone());
        // The transaction runs in its own task, so that a caller who stops waiting leaves no open transaction in the
        // pool.
        let transaction = tokio::spawn(async move {
            let outcome = timeout(CALL_TIMEOUT, store.transact(&client, &steps)).await.map_err(timed_out).flatten();
            if !matches!(outcome, Ok(()) | Err(StoreError::Conflict)) {
                discard(client);
            }
            outcome.inspect(|()| store.0.changes.send_replace(()))
        });
        transaction.await.map_err(failed)?
    }

    async fn transact(&self, client: &Client, steps: &[Step]) -> StoreResult<()> {
        let read_format = client.prepare_cached(READ_FORMAT).await.map_err(failure)?;
        let mut prepared = Vec::new();
        for step in steps {
            prepared.push(step.statement.prepare(client).await?);
        }
        let writes = steps.iter().zip(&prepared).map(|(step, prepared)| async move {
            let rows = client.execute(prepared, &step.statement.params()).await.map_err(failure)?;
            if step.is_guard && rows == 0 { Err(StoreError::Conflict) } else { Ok(()) }
        });
        let writes: Vec<_> = writes.collect();
        // The driver sends a statement when its future is first polled, and `join` polls from left to right.
        let (begun, format, written) =
            join3(client.batch_execute("BEGIN"), self.guard_format(client, &read_format), pipeline(writes)).await;
        begun.map_err(failure)?;
        if let Err(error) = format.and(written) {
            client.batch_execute("ROLLBACK").await.map_err(failure)?;
            return Err(error);
        }
        // Inside the transaction, NOTIFY would hold a server-wide lock until the commit is on disk.
        let notify = format!("NOTIFY {CHANNEL}, '{}'", self.0.name);
        join(client.batch_execute("COMMIT"), client.batch_execute(&notify)).await.0.map_err(failure)
    }
}

/// Sends all the statements, in order, before it waits for any. Returns the first failure.
async fn pipeline(statements: Vec<impl Future<Output = StoreResult<()>>>) -> StoreResult<()> {
    let mut sent: Vec<_> = statements.into_iter().map(|statement| Box::pin(maybe_done(statement))).collect();
    for statement in &mut sent {
        let _ = poll!(statement);
    }
    for mut statement in sent {
        (&mut statement).await;
        MaybeDone::take_output(statement.as_mut()).transpose()?;
    }
    Ok(())
}
