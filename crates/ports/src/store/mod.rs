//! The database: what the core reads, and the Change that it commits.

pub mod board;
pub mod change;
pub mod effect;
pub mod error;
pub mod pruning;
pub mod search;
pub mod traits;
