//! The use cases over this folder's rules.

mod canaries;
mod grants;
mod sandbox;
