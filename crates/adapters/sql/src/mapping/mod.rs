//! Each record's columns.

mod content;
pub mod installation;
mod routers;
mod sources;
mod ticket;
