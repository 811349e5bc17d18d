//! What the PostgreSQL store does beyond the contract: starting, waking, and living with a server that is apart from it.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod copy;
mod own_server;
mod pooler;

use std::time::{Duration, Instant};

use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::{Commits, DatabaseClock, InstallationStore};
use concierge_postgres::PostgresStore;
use concierge_testkit::postgres::Database;
use concierge_testkit::until;
use concierge_tests::open_postgres;
use futures_util::future::join_all;
use tokio::time::timeout;

/// Well below the slow poll, so that only a notification can be in time.
const PROMPTLY: Duration = Duration::from_secs(2);

async fn remember(store: &PostgresStore, keys: &[&str]) -> StoreResult<()> {
    let writes = keys.iter().map(|key| Write::Remember { key: (*key).into(), value: "it".into() }).collect();
    store.commit(Change { writes }).await
}

async fn refusal(database: &Database) -> String {
    open_postgres(database).await.err().unwrap().to_string()
}

#[tokio::test]
async fn hosts_may_start_at_once_and_a_newer_or_foreign_schema_is_refused() {
    let database = Database::new().unwrap();
    database.execute("CREATE SCHEMA concierge; CREATE TABLE concierge.ticket (seat text)").unwrap();
    assert!(refusal(&database).await.contains("tables that are not ours"));
    database.execute("DROP SCHEMA concierge CASCADE").unwrap();

    for store in join_all((0..6).map(|_| open_postgres(&database))).await {
        let now = store.unwrap().now().await.unwrap();
        assert!((now.0 - jiff::Timestamp::now().as_millisecond()).abs() < 600_000, "it counts milliseconds");
    }
    assert_eq!(database.execute("UPDATE concierge.schema_version SET version = 99 RETURNING 1").unwrap().len(), 1);
    assert!(refusal(&database).await.contains("a newer dsh-concierge wrote this database (format 99"));
}

#[tokio::test]
async fn a_commit_wakes_other_hosts_also_after_their_connection_was_cut() {
    let database = Database::new().unwrap();
    let (here, there) = (open_postgres(&database).await.unwrap(), open_postgres(&database).await.unwrap());
    let mut changes = there.changes();
    tokio::spawn(async move { there.listen().await });
    for _ in 0..2 {
        // It ticks on connecting, for what it may have missed.
        changes.changed().await.unwrap();
        remember(&here, &["key"]).await.unwrap();
        timeout(PROMPTLY, changes.changed()).await.unwrap().unwrap();
        let cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE datname = current_database() AND query LIKE 'LISTEN%'";
        assert_eq!(database.execute(cut).unwrap(), ["t"]);
    }
}

#[tokio::test]
async fn a_deadlock_is_a_conflict() {
    let database = Database::new().unwrap();
    let store = open_postgres(&database).await.unwrap();
    let slow = "CREATE FUNCTION concierge.dawdle() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep(0.7); RETURN NULL; END';
        CREATE TRIGGER slow AFTER INSERT ON concierge.kv EXECUTE FUNCTION concierge.dawdle()";
    database.execute(slow).unwrap();
    let outcomes = join_all([remember(&store, &["a", "b"]), remember(&store, &["b", "a"])]).await;
    assert!(
        outcomes.contains(&Ok(())) && outcomes.contains(&Err(concierge_ports::store::error::StoreError::Conflict)),
        "{outcomes:?}"
    );
}

#[test]
fn a_host_that_freezes_in_a_transaction_loses_it() {
    let database = Database::new().unwrap();
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    // A runtime that nobody drives is as frozen as a stopped process.
    let (frozen, other) = (runtime(), runtime());
    let store = frozen.block_on(open_postgres(&database)).unwrap();
    let slow = "CREATE FUNCTION concierge.dawdle() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep(1); RETURN NULL; END';
        CREATE TRIGGER slow AFTER INSERT ON concierge.kv FOR EACH ROW WHEN (new.key = 'frozen')
        EXECUTE FUNCTION concierge.dawdle()";
    database.execute(slow).unwrap();
    let commit = frozen.spawn(async move { remember(&store, &["shared", "frozen"]).await });
    let sleeping = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    frozen.block_on(until("the transaction to begin", async || Ok(!database.execute(sleeping)?.is_empty()))).unwrap();

    other.block_on(async {
        let (store, since) = (open_postgres(&database).await.unwrap(), Instant::now());
        remember(&store, &["shared"]).await.unwrap();
        assert!(since.elapsed() > PROMPTLY, "it had to wait for the lock");
    });
    assert!(frozen.block_on(commit).unwrap().is_err());
    assert_eq!(other.block_on(async { open_postgres(&database).await?.remembered("frozen").await }), Ok(None));
}
