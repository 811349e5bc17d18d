//! Version 1.0.0 looks at the format only when it opens the file, so a migrated file has to refuse its writes.
//!
//! A trigger can tell one connection from another only by its settings. That version's writer is known by its
//! `journal_size_limit`, which leaves other programs free to write, as long as they have `trusted_schema` on.

use concierge_sql::TABLES;
use rusqlite::{Connection, Result};

const LIMIT_OF_1_0_0: i64 = 65_536_000;
/// A little more than twice the WAL's size at a checkpoint.
pub const JOURNAL_SIZE_LIMIT: i64 = 64 << 20;
const _: () = assert!(JOURNAL_SIZE_LIMIT != LIMIT_OF_1_0_0);

pub fn install(db: &Connection) -> Result<()> {
    for table in TABLES {
        for event in ["insert", "update", "delete"] {
            db.execute_batch(&format!(
                "CREATE TRIGGER IF NOT EXISTS fence_{table}_{event} BEFORE {event} ON {table}
                 WHEN (SELECT journal_size_limit FROM pragma_journal_size_limit) = {LIMIT_OF_1_0_0} BEGIN
                   SELECT RAISE(ABORT, 'a newer dsh-concierge wrote this database. Upgrade the plugin');
                 END"
            ))?;
        }
    }
    Ok(())
}
