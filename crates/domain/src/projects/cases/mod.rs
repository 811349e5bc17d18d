//! The use cases over this folder's rules.

pub mod check;
mod check_queue;
mod goal_branch;
pub mod history;
mod line;
mod listing;
mod orders;
mod proof;
pub mod proposal;
mod red_base;
mod result;
mod revert;
mod setup;
mod steps;
mod stopping;
pub mod trial;
mod unchecked;
mod work_so_far;
