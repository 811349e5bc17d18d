//! What has changed since version 1.0.0. `docs/upgrading.md` says how to add a migration.

/// Only ever append, as in `include_str!("v2_name.sql")`, and to the SQLite store's list too.
pub const MIGRATIONS: &[&str] = &[];
