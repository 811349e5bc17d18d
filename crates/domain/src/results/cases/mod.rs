//! The use cases over this folder's rules.

mod cards;
mod compare;
mod gather;
mod open;
mod pictures;
mod queue;
pub mod sharing;
mod store;
