//! Goals: a plan, its approval, following its steps, and gathering them into one result.

pub mod cases;
pub mod gathering;
pub mod members;
pub mod plan;
pub mod proposal;
pub mod steps;
