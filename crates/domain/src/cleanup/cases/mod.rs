//! The use cases over this folder's rules.

mod automatic;
mod directory;
mod gc;
mod landed_work;
mod sessions;
