//! A database's format is the number of the last migration that it has had.

use concierge_ports::store::error::StoreError;

/// This build may not write to the database, since it would drop or misread what it does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a newer dsh-concierge wrote this database (format {found}; this one reads up to {known}). Upgrade the plugin")]
pub struct NewerFormat {
    pub found: i64,
    pub known: i64,
}

impl NewerFormat {
    pub fn check(found: i64, known: i64) -> Result<(), Self> {
        if found > known { Err(Self { found, known }) } else { Ok(()) }
    }
}

impl From<NewerFormat> for StoreError {
    fn from(newer: NewerFormat) -> Self {
        Self::Failed(newer.to_string())
    }
}
