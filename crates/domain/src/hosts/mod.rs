//! Several hosts on one store.

pub mod cases;
pub mod lease;
