//! From a checked branch to the base: the operator's word, each project's merge queue, and merges by hand.

pub mod activity;
pub mod cases;
pub mod order;
pub mod outcome;
pub mod queue;
pub mod record;
pub mod resolver;
pub mod revision;
