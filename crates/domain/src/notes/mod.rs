//! The operator's standing notes, and workers' suggestions for them.

pub mod cases;
pub mod notebook;
