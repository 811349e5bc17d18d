//! The use cases over this folder's rules.

mod approve;
mod follow;
mod propose;
