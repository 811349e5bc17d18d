//! The rules of the product, and the use cases over them. Nothing here does IO, reads a clock or draws a random
//! number, except through a port.
//!
//! A folder is a feature. Its plain files are rules: functions over values, which add their writes and effects to a
//! `Draft`. Its `cases` load what the rules need and commit. `docs/architecture.md` gives the order of the folders.

mod attachments;
mod change;
mod cleanup;
mod concierge;
mod costs;
mod disk;
mod engine;
mod goals;
mod hosts;
mod isolation;
mod landing;
pub mod limits;
mod models;
mod notes;
mod outages;
mod panel;
mod projects;
mod reading;
mod reference;
mod results;
mod review;
mod router;
mod schedules;
mod sources;
mod stats;
mod supervision;
mod text;
mod ticket;
mod work;

pub use concierge::agenda::{Agenda, Job};
pub use concierge::{Concierge, Ports};
pub use engine::duties::{Duty, Part};
pub use hosts::cases::lease::LeaseTerm;
pub use hosts::lease::acting_host;
