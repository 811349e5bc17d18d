//! What drives the core: the tools, the CLI, the panel, Sources and the Harness.

pub mod caller;
pub mod commands;
pub mod intake;
pub mod notes;
pub mod panel;
pub mod panel_query;
pub mod projects;
pub mod refusal;
pub mod signals;
pub mod stats;
pub mod tools;
pub mod views;
