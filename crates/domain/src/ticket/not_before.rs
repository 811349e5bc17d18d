//! A Ticket that waits for its time.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::life::Blocker;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::LocalTime;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::ticket::holds;
use crate::{limits, text};

/// A time that has only just passed means now. An older one is a mistake, and starting at once would hide that.
const GRACE: Duration = Duration::from_mins(5);

pub fn read(clock: &dyn Clock, written: &str) -> Result<LocalTime, Error> {
    limits::at_most("not_before", written, limits::TIME_CHARS)?;
    let now = LocalTime::new(clock.now(), &clock.zone());
    let days = limits::NOT_BEFORE_DAYS;
    let why = match text::time::read(clock, written) {
        None => why::not_a_time(written),
        Some(time) if now.at.since(time.at) > GRACE => why::time_has_passed(time.shown),
        Some(time) if time.at.since(now.at) > Duration::from_hours(24 * days) => why::time_too_far(time.shown, days),
        Some(time) => return Ok(time),
    };
    Err(Error::Invalid(why::not_before_invalid(why, now.shown)))
}

/// Replaces any time that the Ticket waits for already.
pub fn wait_until(draft: &mut Draft, ticket: &mut Ticket, time: &LocalTime) {
    if time.at <= draft.now {
        return end(draft, ticket);
    }
    ticket.state.not_before = Some(time.clone());
    holds::put(draft, ticket, Blocker::NotBefore(time.at));
    draft.save(ticket);
}

pub fn end(draft: &mut Draft, ticket: &mut Ticket) {
    if ticket.has(Hold::NotBefore) {
        ticket.state.not_before = None;
        holds::lift(draft, ticket, Hold::NotBefore);
    }
}
