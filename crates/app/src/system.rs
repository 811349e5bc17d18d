//! The real clock and real randomness.

use concierge_ports::outbound::clock::{Clock, Entropy};
use concierge_ports::records::time::Timestamp;
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

pub struct System;

/// That moment in the machine's time zone.
pub fn local(at: Timestamp) -> ZonedDateTime {
    at.in_zone(TimeZone::system())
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
