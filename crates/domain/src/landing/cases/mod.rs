//! The use cases over this folder's rules.

mod attempt;
mod hand_merges;
mod landed;
mod order;
mod pull_request;
mod queue;
mod turn;
