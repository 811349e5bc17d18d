//! What has changed since version 1.0.0. `docs/upgrading.md` says how to add a migration.

/// Only ever append, and to the PostgreSQL store's list too.
pub const MIGRATIONS: &[&str] = &[
    include_str!("v7_waits_and_checks.sql"),
    include_str!("v8_results.sql"),
    include_str!("v9_landing.sql"),
    include_str!("v10_spending.sql"),
    include_str!("v11_schedules.sql"),
    include_str!("v12_search.sql"),
    include_str!("v13_ci_changes.sql"),
    include_str!("v14_reasons.sql"),
    include_str!("v15_outcomes.sql"),
];
