//! The use cases over this folder's rules.

mod briefing;
mod verdict;
