//! The use cases over this folder's rules.

mod health;
mod meter;
mod provider_trial;
mod watch;
