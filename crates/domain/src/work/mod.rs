//! The queue, a worker's reports, and Tickets that come after others.

pub mod after;
pub mod cases;
pub mod report;
