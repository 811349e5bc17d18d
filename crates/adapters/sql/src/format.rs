//! A database's format is the number of the last migration that it has had.

use concierge_ports::store::error::StoreError;
use concierge_ports::why::{self, Why};

/// This build may not write to the database, since it would drop or misread what it does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.why().english())]
pub struct NewerFormat {
    pub found: i64,
    pub known: i64,
}

impl NewerFormat {
    pub fn why(self) -> Why {
        why::database_is_newer(self.found, self.known)
    }

    pub fn check(found: i64, known: i64) -> Result<(), Self> {
        if found > known { Err(Self { found, known }) } else { Ok(()) }
    }
}

impl From<NewerFormat> for StoreError {
    fn from(newer: NewerFormat) -> Self {
        Self::Failed(newer.to_string())
    }
}
