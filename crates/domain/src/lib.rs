//! The rules of the product, and the use cases over them. Nothing here does IO, reads a clock or draws a random
//! number, except through a port.
//!
//! A folder is a feature. Its plain files are rules: functions over values, which add their writes and effects to a
//! `Draft`. Its `cases` load what the rules need and commit. `docs/architecture.md` gives the order of the folders.

mod attachments;
mod backoff;
mod change;
mod concierge;
mod costs;
mod disk;
mod engine;
mod hosts;
mod isolation;
mod landing;
pub mod limits;
mod models;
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
mod supervision;
mod text;
mod ticket;
mod work;

pub use concierge::agenda::{Agenda, Job};
pub use concierge::credentials::problem_alert;
pub use concierge::{Concierge, Ports};
pub use costs::cases::CostQuery;
pub use engine::duties::{Duty, Part};
pub use hosts::cases::lease::LeaseTerm;
pub use hosts::lease::acting_host;
pub use isolation::verdict::Isolation;
pub use projects::cases::trial::{ProjectTrial, TrialStep};
pub use results::words as result_words;
pub use router::cases::find::{TicketFilter, awaitable};
pub use sources::cases::manage::NewSource;
pub use sources::cases::notify::TestedDestination;
pub use sources::cases::sample::EventPreview;
pub use sources::instance::UPGRADED;
pub use ticket::grants::parse as parse_grant;
