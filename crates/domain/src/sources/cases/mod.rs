//! The use cases over this folder's rules.

mod assess;
mod audience;
mod deliver;
mod files;
mod intake;
mod listen;
pub mod manage;
pub mod notify;
mod overview;
mod policy;
mod poll;
pub mod sample;
pub mod status;
mod storm;
