//! What has changed since version 1.0.0. `docs/upgrading.md` says how to add a migration.

/// Only ever append, and to the SQLite store's list too.
pub const MIGRATIONS: &[&str] = &[
    include_str!("v2_waits_and_checks.sql"),
    include_str!("v3_results.sql"),
    include_str!("v4_landing.sql"),
    include_str!("v5_spending.sql"),
    include_str!("v6_schedules.sql"),
    include_str!("v7_search.sql"),
    include_str!("v8_ci_changes.sql"),
    include_str!("v9_reasons.sql"),
    include_str!("v10_outcomes.sql"),
];
