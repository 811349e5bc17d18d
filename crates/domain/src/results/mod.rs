//! Results: what a Ticket leaves behind, gathered from its directory and kept in the store.

pub mod cases;
pub mod gathered;
pub mod loaded;
pub mod selection;
pub mod unstored;
pub mod view;
pub mod words;
