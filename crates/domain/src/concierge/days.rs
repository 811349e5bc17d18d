//! Days, as the operator writes them.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::time::{Day, Timestamp};
use concierge_ports::why;

/// From the start of the first day to the end of the last.
pub fn span(clock: &dyn Clock, since: Option<&str>, until: Option<&str>) -> Result<[Option<Timestamp>; 2], Error> {
    let read = |param, name: Option<&str>| name.map(|name| day(clock, param, name)).transpose();
    Ok([read("since", since)?.map(|day| day.start), read("until", until)?.map(|day| day.end)])
}

/// A date, `today`, `yesterday`, or a number of days ago such as `7d`.
fn day(clock: &dyn Clock, param: &str, name: &str) -> Result<Day, Error> {
    let name = name.trim().to_lowercase();
    let days_ago = match name.as_str() {
        "today" => Some(0),
        "yesterday" => Some(1),
        other => other.strip_suffix('d').and_then(|count| count.parse::<u16>().ok()),
    };
    // Counting from noon lands in the right day however the clocks have changed.
    let noon = clock.day_of(clock.now()).start + Duration::from_hours(12);
    let day = days_ago.map(|count| clock.day_of(noon - Duration::from_hours(24 * u64::from(count))));
    day.or_else(|| clock.day_on(&name)).ok_or_else(|| Error::Invalid(why::must_be_a_day(param)))
}
