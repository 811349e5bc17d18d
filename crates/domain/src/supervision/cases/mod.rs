//! The use cases over this folder's rules.

mod health;
mod meter;

mod watch;
