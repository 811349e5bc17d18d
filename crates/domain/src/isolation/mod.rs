//! What workers and commands may reach, and whether this machine can hold them to that.

pub mod cases;
#[rustfmt::skip]
pub mod defaults;
mod policy;
