//! What version 1.0.0 has promised to its users, and every later build keeps.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod databases;
mod fixture;
mod migrations;
