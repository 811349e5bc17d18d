//! The use cases over this folder's rules.

mod ask;
mod control;
mod inspect;
mod mail;
mod reopen;
mod send;
