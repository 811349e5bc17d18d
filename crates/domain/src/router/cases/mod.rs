//! The use cases over this folder's rules.

mod ask;
mod control;
pub mod find;
mod inspect;
mod list;
mod mail;
mod reopen;
mod running;
mod send;
mod suggestion;
