//! The start of the period that the figures cover.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why;
use jiff::Span;

use crate::concierge::days;
use crate::limits;

const USUAL: &str = "30d";

/// The start of a day that is written as for `concierge cost`, or a delay before now.
pub fn start(clock: &dyn Clock, written: Option<&str>) -> Result<Timestamp, Error> {
    let written = written.unwrap_or(USUAL);
    limits::at_most("since", written, limits::TIME_CHARS)?;
    let day = days::span(clock, Some(written), None).ok().and_then(|[start, _]| start);
    let start = day.or_else(|| ago(clock, written)).filter(|start| *start <= clock.now());
    start.ok_or_else(|| Error::Invalid(why::must_be_a_past_time("since")))
}

fn ago(clock: &dyn Clock, written: &str) -> Option<Timestamp> {
    // The library would take `22:00:00`, which is meant as a time of day, for 22 hours.
    let delay: Span = Some(written).filter(|delay| !delay.contains(':'))?.trim().to_lowercase().parse().ok()?;
    let start = clock.now().in_zone(clock.zone()).checked_sub(delay.abs()).ok()?;
    Some(Timestamp(start.timestamp().as_millisecond()))
}
