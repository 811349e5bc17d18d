//! What the core answers.

pub mod answers;
pub mod cost;
pub mod landing;
pub mod listing;
pub mod panel;
pub mod results;
pub mod schedules;
pub mod sources;
pub mod state;
