//! What the engine runs: its duties, the dispatcher, recovery and the inbound ports.

pub mod commands;
pub mod dispatch;
pub mod duties;
pub mod inbound;
pub mod recover;
