//! The tables, in a schema of their own. Migrations only add.

use concierge_ports::store::error::StoreResult;
use concierge_sql::{NewerFormat, TABLES};
use deadpool_postgres::ClientWrapper;
use tokio_postgres::ToStatement;

use crate::PostgresStore;
use crate::listen::CHANNEL;
use crate::sql::{failed, failure};

/// The format of version 1.0.0.
const RELEASED: i64 = 1;
pub const READ_FORMAT: &str = "SELECT version FROM schema_version";

const FACTS: &str = "SELECT current_setting('server_encoding'),
    EXISTS (SELECT FROM pg_namespace WHERE nspname = 'concierge'),
    EXISTS (SELECT FROM pg_tables WHERE schemaname = 'concierge'),
    EXISTS (SELECT FROM pg_tables WHERE schemaname = 'concierge' AND tablename = 'schema_version'),
    current_setting('search_path') = 'concierge'";

/// The format of a database that has had these migrations.
pub const fn format_after(migrations: &[&str]) -> i64 {
    RELEASED + migrations.len() as i64
}

/// Creates or migrates the tables. Hosts that start at once queue for a lock, and each reads the format only when it
/// has the lock.
pub async fn prepare(store: &PostgresStore, migrations: &[&str]) -> StoreResult<()> {
    let mut client = store.connection().await?;
    let transaction = client.transaction().await.map_err(failure)?;
    let wait = "SELECT pg_advisory_xact_lock(hashtext('concierge'), 0); SET LOCAL statement_timeout = 0";
    transaction.batch_execute(wait).await.map_err(failure)?;

    let facts = transaction.query_one(FACTS, &[]).await.map_err(failure)?;
    let (encoding, has_schema, has_tables, is_ours): (&str, bool, bool, bool) =
        (facts.get(0), facts.get(1), facts.get(2), facts.get(3));
    if !facts.get::<_, bool>(4) {
        return Err(failed("the connection has lost its settings. A pooler must be in session mode"));
    }
    if encoding != "UTF8" {
        return Err(failed(format!("its encoding is {encoding}. Create the database with ENCODING 'UTF8'")));
    }
    if has_tables && !is_ours {
        return Err(failed("its schema `concierge` holds tables that are not ours. Choose another database"));
    }
    let mut found = 0_i64;
    if is_ours {
        found = transaction.query_one(READ_FORMAT, &[]).await.map_err(failure)?.get(0);
    }
    let known = format_after(migrations);
    NewerFormat::check(found, known)?;
    if found < known {
        let mut script = Vec::new();
        if !has_schema {
            script.push("CREATE SCHEMA concierge".into());
        }
        script.push(if is_ours { lock_out_writers() } else { include_str!("v1.sql").into() });
        let missing = migrations.iter().zip(RELEASED + 1..).filter(|(_, format)| *format > found);
        script.extend(missing.map(|(sql, _)| sql.to_string()));
        if found <= RELEASED && known > RELEASED {
            script.push(fence());
        }
        script
            .push(format!("DELETE FROM schema_version; INSERT INTO schema_version VALUES ({known}); NOTIFY {CHANNEL}"));
        for part in script {
            transaction.batch_execute(&part).await.map_err(failure)?;
        }
    }
    transaction.commit().await.map_err(failure)
}

/// The statements that wait for commits under way, and make later ones wait for the new format. Commits of version
/// 1.0.0 do not read `schema_version`, so their tables are locked too.
fn lock_out_writers() -> String {
    format!("LOCK schema_version IN ACCESS EXCLUSIVE MODE; LOCK {} IN EXCLUSIVE MODE", TABLES.join(", "))
}

/// Version 1.0.0 looks at the format only when it starts, so a migrated database has to refuse its writes. Its session
/// is known by having our `search_path` and not `concierge.checks_format`, which leaves `psql` free to write.
fn fence() -> String {
    let function = "CREATE FUNCTION refuse_old_engine() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN RAISE 'a newer dsh-concierge wrote this database. Upgrade the plugin'; END $$;";
    let triggers = TABLES.map(|table| {
        format!(
            "CREATE TRIGGER fence BEFORE INSERT OR UPDATE OR DELETE ON {table}
             WHEN (current_setting('concierge.checks_format', true) IS DISTINCT FROM 'on'
               AND current_setting('search_path') = 'concierge') EXECUTE FUNCTION refuse_old_engine();"
        )
    });
    function.to_owned() + &triggers.concat()
}

impl PostgresStore {
    /// Whether a newer build has migrated the database since we opened it. Every commit then fails.
    pub async fn newer_format(&self) -> StoreResult<Option<NewerFormat>> {
        Ok(NewerFormat::check(self.one(READ_FORMAT, &[]).await?, self.0.format).err())
    }

    /// Comes first in every transaction that writes. The read's lock lasts until that ends, and a migration waits for
    /// it. `read` is [`READ_FORMAT`], prepared or not.
    pub(crate) async fn guard_format(
        &self,
        client: &ClientWrapper,
        read: &(impl ToStatement + ?Sized),
    ) -> StoreResult<()> {
        let found = client.query_one(read, &[]).await.map_err(failure)?.get(0);
        Ok(NewerFormat::check(found, self.0.format)?)
    }
}
