//! Namespaces: the one mechanism that enforces all of a sandbox.

pub mod entrance;
pub mod mounts;
mod names;
pub mod namespaces;
mod ports;
pub mod relay;
