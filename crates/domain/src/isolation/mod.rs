//! What workers and commands may reach, and whether this machine can hold them to that.

pub mod cases;
#[rustfmt::skip]
mod defaults;
mod policy;
