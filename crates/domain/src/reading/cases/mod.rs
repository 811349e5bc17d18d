//! The use cases over this folder's rules.

mod follow_links;
mod read;
mod title;
