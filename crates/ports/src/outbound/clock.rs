//! The time and random numbers, which the core never reads for itself.

use std::time::Duration;

use jiff::tz::TimeZone;

use crate::records::time::{Day, Timestamp};

pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
    fn zone(&self) -> TimeZone;
}

impl dyn Clock + '_ {
    /// Looks up a time zone by its IANA name.
    pub fn zone_named(&self, name: &str) -> Option<TimeZone> {
        TimeZone::get(name).ok().filter(|zone| !zone.is_unknown())
    }

    pub fn day_of(&self, at: Timestamp) -> Day {
        let start_of = |at: Timestamp| {
            let within = at.in_zone(self.zone());
            Timestamp(within.start_of_day().unwrap_or(within).timestamp().as_millisecond())
        };
        let start = start_of(at);
        // 36 hours later is within the next day however the clocks change. 24 hours later may not be.
        Day { start, end: start_of(start + Duration::from_hours(36)) }
    }

    /// The day of a date such as `2027-03-09`.
    pub fn day_on(&self, date: &str) -> Option<Day> {
        let start = date.parse::<jiff::civil::Date>().ok()?.to_zoned_datetime(self.zone()).ok()?;
        Some(self.day_of(Timestamp(start.timestamp().as_millisecond())))
    }

    /// Formats a date such as the ninth of March as `3/9`.
    pub fn month_and_day(&self, at: Timestamp) -> String {
        let local = at.in_zone(self.zone());
        format!("{}/{}", local.month(), local.day())
    }
}

/// The source of random numbers for ids. The store's unique keys rule out a clash, so the numbers need not be unique.
pub trait Entropy: Send + Sync {
    fn next(&self) -> u64;
}
