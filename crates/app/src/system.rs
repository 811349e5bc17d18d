//! The real clock, real randomness and the user's home.

use std::path::PathBuf;

use concierge_ports::outbound::clock::{Clock, Entropy};
use concierge_ports::records::time::Timestamp;
use jiff::tz::TimeZone;

pub struct System;

/// The path with the home directory in place of a leading `~`.
pub fn with_home(path: PathBuf) -> PathBuf {
    path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or(path)
}

impl Clock for System {
    fn now(&self) -> Timestamp {
        Timestamp(jiff::Timestamp::now().as_millisecond())
    }

    fn zone(&self) -> TimeZone {
        TimeZone::system()
    }
}

impl Entropy for System {
    fn next(&self) -> u64 {
        fastrand::u64(..)
    }
}
