//! The tables, and how an older file gets them. Migrations only add.

use rusqlite::{Connection, TransactionBehavior};

/// The JavaScript plugin had versions 2 to 5, and recorded none of them.
pub const VERSION: i64 = 6;

const ORIGINAL: &str = include_str!("original.sql");

/// The JavaScript plugin added these one by one, outside a transaction, so a file may have any of them.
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
    Current,
    Newer(i64),
    Foreign,
}

pub fn identify(db: &Connection) -> rusqlite::Result<Found> {
    // One statement, so that it sees a migration by another process whole or not at all.
    let facts = "SELECT user_version, EXISTS (SELECT 1 FROM sqlite_schema),
        (SELECT count(*) = 15 FROM pragma_table_info('ticket') WHERE name IN ('id', 'title', 'status', 'thread_key',
          'session_id', 'router_session', 'intent', 'created_at', 'updated_at', 'started_at', 'ended_at', 'rounds',
          'last_report', 'last_report_state', 'failure'))
        FROM pragma_user_version";
    Ok(match db.query_row(facts, [], |row| row.try_into())? {
        (version, _, _) if version > VERSION => Found::Newer(version),
        (0, false, _) => Found::Empty,
        (0, _, true) => Found::Original,
        (VERSION, _, true) => Found::Current,
        _ => Found::Foreign,
    })
}

/// Brings an empty file, or one of the JavaScript plugin, to this version in one transaction.
pub fn migrate(db: &mut Connection) -> rusqlite::Result<()> {
    let migration = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    migration.execute_batch(ORIGINAL)?;
    for (table, column, definition) in LATER_COLUMNS {
        if !migration.column_exists(None, table, column)? {
            migration.execute_batch(&format!("ALTER TABLE {table} ADD COLUMN {column} {definition}"))?;
        }
    }
    migration.execute_batch(include_str!("v6.sql"))?;
    migration.pragma_update(None, "user_version", VERSION)?;
    migration.commit()
}
