//! What the core answers.

pub mod answers;
pub mod cost;
pub mod evidence;
pub mod goals;
pub mod isolation;
pub mod landing;
pub mod listing;
pub mod panel;
pub mod result_words;
pub mod results;
pub mod revisions;
pub mod schedules;
pub mod sources;
pub mod state;
pub mod tryouts;
