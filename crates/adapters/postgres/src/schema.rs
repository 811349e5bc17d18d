//! The tables, in a schema of their own. Migrations only add.

use concierge_ports::StoreResult;

use crate::PostgresStore;
use crate::sql::{failed, failure};

/// The version of a database is how many of these it has had.
const MIGRATIONS: [&str; 1] = [include_str!("v1.sql")];

const FACTS: &str = "SELECT current_setting('server_encoding'),
    EXISTS (SELECT FROM pg_namespace WHERE nspname = 'concierge'),
    EXISTS (SELECT FROM pg_tables WHERE schemaname = 'concierge'),
    EXISTS (SELECT FROM pg_tables WHERE schemaname = 'concierge' AND tablename = 'schema_version')";

/// Hosts that start at once take turns, and each looks at the database only when its turn has come.
pub async fn prepare(store: &PostgresStore) -> StoreResult<()> {
    let mut client = store.connection().await?;
    let turn = client.transaction().await.map_err(failure)?;
    let wait = "SELECT pg_advisory_xact_lock(hashtext('concierge'), 0); SET LOCAL statement_timeout = 0";
    turn.batch_execute(wait).await.map_err(failure)?;

    let facts = turn.query_one(FACTS, &[]).await.map_err(failure)?;
    let (encoding, has_schema, has_tables, is_ours): (&str, bool, bool, bool) =
        (facts.get(0), facts.get(1), facts.get(2), facts.get(3));
    if encoding != "UTF8" {
        return Err(failed(format!("its encoding is {encoding}. Create the database with ENCODING 'UTF8'")));
    }
    if has_tables && !is_ours {
        return Err(failed("its schema `concierge` holds tables that are not ours. Choose another database"));
    }
    let mut version = 0_i64;
    if is_ours {
        version = turn.query_one("SELECT version FROM schema_version", &[]).await.map_err(failure)?.get(0);
    }
    let known = MIGRATIONS.len();
    let missing = usize::try_from(version).ok().and_then(|version| MIGRATIONS.get(version..)).ok_or_else(|| {
        failed(format!(
            "a newer dsh-concierge wrote this database (format {version}; this one reads up to {known}). \
             Upgrade the plugin"
        ))
    })?;
    if !missing.is_empty() {
        let create = if has_schema { "" } else { "CREATE SCHEMA concierge;" };
        let record = format!("DELETE FROM schema_version; INSERT INTO schema_version VALUES ({known})");
        turn.batch_execute(&format!("{create}{}{record}", missing.concat())).await.map_err(failure)?;
    }
    turn.commit().await.map_err(failure)
}
