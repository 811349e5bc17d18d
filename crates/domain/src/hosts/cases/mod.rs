//! The use cases over this folder's rules.

mod eviction;
pub mod lease;
