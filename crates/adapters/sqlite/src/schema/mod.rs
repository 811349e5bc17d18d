//! The tables, and how an older file gets them. Migrations only add.

mod fence;

use rusqlite::{Connection, TransactionBehavior};

pub use self::fence::JOURNAL_SIZE_LIMIT;
use crate::sql::Sql;

/// The format of version 1.0.0. The JavaScript plugin had 2 to 5, and recorded none of them.
pub const RELEASED: i64 = 6;

const ORIGINAL: &str = include_str!("original.sql");

/// The JavaScript plugin added these columns one by one, outside a transaction, so a file may have any of them.
const LATER_COLUMNS: [(&str, &str, &str); 9] = [
    ("ticket", "origin", "TEXT NOT NULL DEFAULT 'router'"),
    ("ticket", "source_origin", "TEXT"),
    ("ticket", "blocked_retries", "INTEGER NOT NULL DEFAULT 0"),
    ("source", "token_fingerprint", "TEXT"),
    ("semantic_decision", "deferrals", "INTEGER NOT NULL DEFAULT 0"),
    ("semantic_decision", "next_at", "INTEGER"),
    ("ticket", "nudged_at", "INTEGER"),
    ("ticket", "leads", "TEXT"),
    ("ticket", "reopened_from", "TEXT"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Empty,
    Original,
    Format(i64),
    Foreign,
}

/// The format of a file that has had these migrations.
pub const fn format_after(migrations: &[&str]) -> i64 {
    RELEASED + migrations.len() as i64
}

pub fn identify(db: &Connection, known: i64) -> rusqlite::Result<Found> {
    // One statement, so that it sees a migration by another process whole or not at all.
    let facts = "SELECT user_version, EXISTS (SELECT 1 FROM sqlite_schema),
        (SELECT count(*) = 15 FROM pragma_table_info('ticket') WHERE name IN ('id', 'title', 'status', 'thread_key',
          'session_id', 'router_session', 'intent', 'created_at', 'updated_at', 'started_at', 'ended_at', 'rounds',
          'last_report', 'last_report_state', 'failure'))
        FROM pragma_user_version";
    Ok(match db.query_row(facts, [], |row| row.try_into())? {
        (version, _, _) if version > known => Found::Format(version),
        (0, false, _) => Found::Empty,
        (0, _, true) => Found::Original,
        (version @ RELEASED.., _, true) => Found::Format(version),
        _ => Found::Foreign,
    })
}

pub fn format(db: &Connection) -> rusqlite::Result<i64> {
    db.one("PRAGMA user_version", [], |row| row.get(0))
}

/// Brings an empty file, one of the JavaScript plugin or an older one of ours up to date, in one transaction.
pub fn migrate(db: &mut Connection, migrations: &[&str]) -> rusqlite::Result<()> {
    let migration = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let found = format(&migration)?;
    if found < RELEASED {
        create_released(&migration)?;
    }
    for (sql, format) in migrations.iter().zip(RELEASED + 1..).filter(|(_, format)| *format > found) {
        migration.execute_batch(sql)?;
        migration.pragma_update(None, "user_version", format)?;
    }
    // No other process can reach a database in memory.
    if !migrations.is_empty() && migration.path() != Some("") {
        fence::install(&migration)?;
    }
    migration.commit()
}

fn create_released(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch(ORIGINAL)?;
    for (table, column, definition) in LATER_COLUMNS {
        if !db.column_exists(None, table, column)? {
            db.execute_batch(&format!("ALTER TABLE {table} ADD COLUMN {column} {definition}"))?;
        }
    }
    db.execute_batch(include_str!("v6.sql"))?;
    db.pragma_update(None, "user_version", RELEASED)
}
