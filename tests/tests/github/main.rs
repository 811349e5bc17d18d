//! The GitHub kind against the stateful mock.

mod accounts;
mod config;
mod events;
mod following;
mod limits;
mod merging;
mod polling;
mod rules;
mod sending;
mod support;
mod transport;
