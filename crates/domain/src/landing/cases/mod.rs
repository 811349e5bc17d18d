//! The use cases over this folder's rules.

mod attempt;
mod hand_merges;
mod history;
mod order;
mod pull_request;
mod queue;
mod turn;
