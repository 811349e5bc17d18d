//! The store, in a PostgreSQL database that several hosts may share.

mod address;
mod commit;
mod import;
mod listen;
mod locks;
mod migrations;
mod prune;
mod read;
mod schema;
mod sql;
mod tls;
mod write;

use std::sync::Arc;
use std::time::Duration;

pub use address::Address;
use async_trait::async_trait;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_ports::store::traits::DatabaseClock;
use concierge_sql::{FromRow, Record};
use deadpool_postgres::{Client, Hook, HookError, Manager, Pool, PoolError};
pub use import::Import;
pub use migrations::MIGRATIONS;
use secrecy::SecretString;
use sql::{Bind, Statement, failed, failure};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_postgres_rustls::MakeRustlsConnect;

/// The format that this build writes.
pub const FORMAT: i64 = schema::format_after(MIGRATIONS);

const CONNECTIONS: usize = 8;
/// The timeout of a call. It is longer than the server's own limits, so it ends only a call that will never be
/// answered.
const CALL_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct PostgresStore(Arc<Shared>);

struct Shared {
    pool: Pool,
    config: tokio_postgres::Config,
    tls: MakeRustlsConnect,
    tls_settings: tls::Tls,
    location: String,
    /// A random name that tells our own notifications from those of other hosts.
    name: String,
    changes: watch::Sender<()>,
    format: i64,
}

impl PostgresStore {
    /// Creates the tables, or migrates them, if need be.
    pub async fn open(address: &Address, password: Option<&SecretString>) -> StoreResult<Self> {
        Self::open_with(address, password, MIGRATIONS).await
    }

    /// Opens the database as a build with these migrations would.
    pub async fn open_with(
        address: &Address,
        password: Option<&SecretString>,
        migrations: &[&str],
    ) -> StoreResult<Self> {
        let open = async {
            let (config, tls) = (address.config(password), address.tls.connector().map_err(failed)?);
            let pool = Pool::builder(Manager::new(config.clone(), tls.clone())).max_size(CONNECTIONS);
            let pool = pool.post_create(Hook::async_fn(|client, _| {
                Box::pin(async { client.batch_execute(address::SESSION).await.map_err(HookError::Backend) })
            }));
            let store = Self(Arc::new(Shared {
                pool: pool.build().map_err(failed)?,
                config,
                tls,
                tls_settings: address.tls.clone(),
                location: address.to_string(),
                name: fastrand::u64(..).to_string(),
                changes: watch::Sender::new(()),
                format: schema::format_after(migrations),
            }));
            loop {
                match schema::prepare(&store, migrations).await {
                    // A deadlock with a running host has rolled the migration back, so it is tried again.
                    Err(StoreError::Conflict) => {}
                    outcome => return outcome.map(|()| store),
                }
            }
        };
        open.await.map_err(|error| match error {
            StoreError::Failed(why) => failed(format!("{address}: {why}")),
            other => other,
        })
    }

    /// Ticks before a commit of ours returns, and for those of others while [`listen`](Self::listen) runs.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.changes.subscribe()
    }

    async fn connection(&self) -> StoreResult<Client> {
        timeout(CALL_TIMEOUT, self.0.pool.get()).await.map_err(timed_out)?.map_err(|error| match error {
            PoolError::Backend(error) if let Some(advice) = self.0.tls_settings.advice(&error) => {
                failed(format!("{}. {advice}", sql::explain(&error)))
            }
            PoolError::Backend(error) | PoolError::PostCreateHook(HookError::Backend(error)) => failure(error),
            other => failed(other),
        })
    }

    async fn all<T: FromRow>(&self, sql: &str, params: &[&dyn Bind]) -> StoreResult<Vec<T>> {
        let client = self.connection().await?;
        let rows = timeout(CALL_TIMEOUT, Statement::new(sql, params).rows(&client)).await;
        rows.inspect_err(|_| discard(client)).map_err(timed_out)?
    }

    /// For a query of one column of bytes, in at most one row.
    async fn bytes(&self, sql: &str, params: &[&dyn Bind]) -> StoreResult<Option<Vec<u8>>> {
        let client = self.connection().await?;
        let bytes = timeout(CALL_TIMEOUT, Statement::new(sql, params).bytes(&client)).await;
        bytes.inspect_err(|_| discard(client)).map_err(timed_out)?
    }

    async fn maybe<T: FromRow>(&self, sql: &str, params: &[&dyn Bind]) -> StoreResult<Option<T>> {
        Ok(self.all(sql, params).await?.pop())
    }

    async fn one<T: FromRow>(&self, sql: &str, params: &[&dyn Bind]) -> StoreResult<T> {
        self.maybe(sql, params).await?.ok_or_else(|| failed("a row is missing"))
    }

    /// `clauses` follows the name of the record's table.
    async fn select<T: Record>(&self, clauses: &str, params: &[&dyn Bind]) -> StoreResult<Vec<T>> {
        self.all(&format!("SELECT {} FROM {} {clauses}", T::COLUMNS, T::TABLE), params).await
    }

    async fn find<T: Record>(&self, clauses: &str, params: &[&dyn Bind]) -> StoreResult<Option<T>> {
        Ok(self.select(clauses, params).await?.pop())
    }

    /// For clauses that pick the latest rows: the same rows, oldest first.
    async fn reversed<T: Record>(&self, clauses: &str, params: &[&dyn Bind]) -> StoreResult<Vec<T>> {
        Ok(self.select(clauses, params).await?.into_iter().rev().collect())
    }
}

/// Closes a connection whose state is unknown, instead of returning it to the pool.
fn discard(client: Client) {
    drop(Client::take(client));
}

fn timed_out(_: tokio::time::error::Elapsed) -> StoreError {
    failed(format!("the server did not answer within {} s", CALL_TIMEOUT.as_secs()))
}

#[async_trait]
impl DatabaseClock for PostgresStore {
    async fn now(&self) -> StoreResult<Timestamp> {
        self.one("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint", &[]).await
    }
}
