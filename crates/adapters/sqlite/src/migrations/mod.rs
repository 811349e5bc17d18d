//! What has changed since version 1.0.0. `docs/upgrading.md` says how to add a migration.

/// Only ever append, as in `include_str!("v7_name.sql")`, and to the PostgreSQL store's list too.
pub const MIGRATIONS: &[&str] = &[];
