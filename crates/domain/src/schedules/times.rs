//! The times that a cron expression stands for in its zone.

use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::schedule::Plan;
use concierge_ports::records::time::{LocalTime, Timestamp};
use concierge_ports::why::{self, Why};
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds};
use jiff::tz::TimeZone;

use crate::schedules::steps;

pub struct Times {
    cron: Cron,
    zone: TimeZone,
}

impl Times {
    /// The error says what is wrong with the plan.
    pub fn of(clock: &dyn Clock, Plan { cron: written, zone: name, .. }: &Plan) -> Result<Self, Why> {
        let zone = clock.zone_named(name).ok_or_else(|| why::no_such_zone(name))?;
        steps::check_length(written)?;
        // A time of day comes once on the day when the clocks change. What is for every hour keeps its rhythm instead.
        let is_hourly = written.eq_ignore_ascii_case("@hourly") || written.split(' ').nth(1) == Some("*");
        let rule = if is_hourly { FixedTimeRule::SingleValue } else { FixedTimeRule::All };
        // Models write `0/15` for `*/15`.
        let parser = CronParser::builder().seconds(Seconds::Disallowed).sloppy_ranges(true).fixed_time_rule(rule);
        let cron = parser.build().parse(written).map_err(|error| why::cron_not_understood(written, error))?;
        let times = Self { cron, zone };
        times.after(clock.now()).map(|_| times).ok_or_else(|| why::cron_never_due(written))
    }

    pub fn after(&self, time: Timestamp) -> Option<Timestamp> {
        let next = self.cron.find_next_occurrence(&time.in_zone(self.zone.clone()), false).ok()?;
        Some(Timestamp(next.timestamp().as_millisecond()))
    }

    pub fn local(&self, at: Timestamp) -> LocalTime {
        LocalTime::new(at, &self.zone)
    }
}
