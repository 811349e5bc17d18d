//! The use cases over this folder's rules.

mod queue;
mod release;
mod report;
mod successor;
