//! The use cases over this folder's rules.

mod activities;
mod attempt;
mod batch;
mod bisect;
mod hand_merges;
mod hand_reverts;
mod landed;
mod order;
mod precedence;
mod preview;
mod pull_request;
mod queue;
mod revert;
mod revise;
mod turn;
mod whole_result;
