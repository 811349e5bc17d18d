//! The use cases over this folder's rules.

mod activities;
mod attempt;
mod batch;
mod bisect;
mod hand_merges;
mod landed;
mod order;
mod precedence;
mod pull_request;
mod queue;
mod revise;
mod turn;
mod whole_result;
