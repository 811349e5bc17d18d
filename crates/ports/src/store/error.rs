//! The ways in which a store fails.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// A guard did not hold. Load and decide again.
    #[error("another change came first")]
    Conflict,
    /// Nothing was written. The same call may work later.
    #[error("the disk is full, so nothing was stored. Free some space and try again")]
    Full,
    #[error("the database failed: {0}")]
    Failed(String),
}

pub type StoreResult<T> = Result<T, StoreError>;
