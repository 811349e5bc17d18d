//! What the panel shows, from what the store holds.

pub mod actions;
pub mod cases;
pub mod inbox;
pub mod lists;
pub mod outcomes;
pub mod outside;
pub mod receipts;
pub mod review;
pub mod schedules;
pub mod tickets;
pub mod timeline;
pub mod undo;
