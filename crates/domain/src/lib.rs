//! The rules of the product, and the use cases over them. Nothing here does IO, reads a clock or draws a random
//! number, except through a port.

mod cases;
mod draft;
pub mod limits;
mod reference;
mod rules;
mod text;
mod view;

pub use cases::{Agenda, Concierge, Duty, Job, NewSource, Ports, Tenure};
pub use rules::lease::acting_host;
pub use rules::source::{UPGRADED, problem_alert};
