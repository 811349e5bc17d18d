//! The use cases over this folder's rules.

mod gc;
