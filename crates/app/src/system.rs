//! The real clock and real randomness.

use concierge_ports::{Clock, Day, Entropy, Timestamp};
use jiff::tz::TimeZone;
use jiff::{ToSpan, ZonedDateTime};

pub struct System;

/// That moment in the machine's time zone.
pub fn local(at: Timestamp) -> ZonedDateTime {
    jiff::Timestamp::from_millisecond(at.0).unwrap_or_default().to_zoned_datetime(TimeZone::system())
}

impl Clock for System {
    fn now(&self) -> Timestamp {
        Timestamp(jiff::Timestamp::now().as_millisecond())
    }

    fn day_of(&self, at: Timestamp) -> Day {
        let start =
            |within: ZonedDateTime| Timestamp(within.start_of_day().unwrap_or(within).timestamp().as_millisecond());
        Day { start: start(local(at)), end: start(local(at).saturating_add(1.day())) }
    }
}

impl Entropy for System {
    fn next(&self) -> u64 {
        fastrand::u64(..)
    }
}
