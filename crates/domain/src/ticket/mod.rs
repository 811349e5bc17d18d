//! One Ticket, from its filing to its end.

pub mod allowance;
pub mod answers;
pub mod artefact;
pub mod attached;
pub mod brief;
pub mod comments;
pub mod cost;
pub mod ending;
pub mod filing;
pub mod grants;
pub mod holds;
pub mod machine;
pub mod messages;
pub mod model;
pub mod not_before;
pub mod outside;
pub mod repeats;
pub mod reports;
pub mod run_time;
pub mod scheduled;
pub mod state;
pub mod submission;
pub mod test_markers;
pub mod view;
