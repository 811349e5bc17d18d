//! Reading by reference.

pub mod cases;
pub mod excerpt;
