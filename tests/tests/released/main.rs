//! Every build opens the databases that released builds wrote, and finishes their work.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod databases;
mod every_state;
mod fixture;
mod migrations;
