//! The ways in which a store fails.

use crate::why::{self, Why};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.why().english())]
pub enum StoreError {
    /// A guard did not hold. Load and decide again.
    Conflict,
    /// Nothing was written. The same call may work later.
    Full,
    Failed(String),
}

impl StoreError {
    pub fn why(&self) -> Why {
        match self {
            Self::Conflict => why::store_conflict(),
            Self::Full => why::store_full(),
            Self::Failed(error) => why::store_failed(error),
        }
    }
}

pub type StoreResult<T> = Result<T, StoreError>;
