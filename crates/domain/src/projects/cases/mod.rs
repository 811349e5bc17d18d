//! The use cases over this folder's rules.

pub mod check;
mod check_queue;
mod gc;
pub mod history;
mod line;
pub mod proposal;
mod red_base;
mod result;
mod setup;
mod steps;
mod stopping;
pub mod trial;
mod unchecked;
