//! Requests that are filed again and again, at times given in cron's terms.

pub mod cases;
pub mod plan;
pub mod runs;
pub mod steps;
pub mod times;
pub mod view;
