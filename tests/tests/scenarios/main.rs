//! The use cases over the real store, under a virtual clock.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

mod answers;
mod attachments;
mod budgets;
mod commits;
mod control;
mod costs;
mod finding;
mod follow_ups;
mod goals;
mod handover;
mod hosts;
mod isolation;
mod kpis;
mod landing;
mod languages;
mod listing;
mod models;
mod not_before;
mod notes;
mod notice_bodies;
mod notices;
mod outages;
mod panel;
mod panel_actions;
mod projects;
mod reading;
mod repeats;
mod results;
mod review;
mod routing;
mod schedules;
mod secrets;
mod sources;
mod states;
mod stronger_models;
mod test_markers;
mod tickets;
mod watchdog;

use std::time::Duration;

use concierge_ports::inbound::refusal::{Error, Reason};

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn minutes(count: u64) -> Duration {
    seconds(60 * count)
}

#[track_caller]
fn reason<T: std::fmt::Debug>(outcome: Result<T, Error>) -> Reason {
    match outcome {
        Err(Error::Refused(refusal)) => refusal.reason,
        other => panic!("not a refusal: {other:?}"),
    }
}
