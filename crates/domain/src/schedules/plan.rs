//! What the operator may ask of a schedule, and turning it on and off.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::ScheduleOrder;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::ids::ScheduleId;
use concierge_ports::records::schedule::{Plan, Schedule};
use concierge_ports::store::change::Write;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::limits;
use crate::schedules::steps;
use crate::schedules::times::Times;

pub fn check_id(id: &ScheduleId) -> Result<(), Error> {
    limits::at_most("id", id.as_str(), limits::SCHEDULE_ID_CHARS)?;
    let is_plain = id.as_str().chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter));
    if is_plain && id.as_str().starts_with(char::is_alphanumeric) {
        return Ok(());
    }
    Err(Error::Invalid(why::schedule_id_invalid()))
}

/// The old plan, with each field that the order gives replaced.
pub fn amended(clock: &dyn Clock, old: &Plan, order: &ScheduleOrder) -> Result<Plan, Error> {
    let text = order.text.as_ref().unwrap_or(&old.text).clone();
    limits::at_most("text", &text, limits::SCHEDULE_CHARS)?;
    limits::required_text("text", &text)?;
    let cron = order.cron.as_ref().unwrap_or(&old.cron);
    limits::at_most("cron", cron, limits::TIME_CHARS)?;
    limits::required_text("cron", cron)?;
    // A stored step that is only uneven may stay, since it runs about as often as was meant.
    order.cron.as_deref().map(steps::check_evenness).transpose().map_err(Error::Invalid)?;
    let zone = match order.zone.as_ref().unwrap_or(&old.zone).trim() {
        "" => own_zone(clock)?,
        name => limits::at_most("tz", name, limits::TIME_CHARS).map(|()| name.to_owned())?,
    };
    let [project, model] = [(&order.project, &old.project), (&order.model, &old.model)]
        .map(|(new, old)| new.clone().or(old.clone()).filter(|name| !name.is_empty()));
    Ok(Plan { cron: cron.split_whitespace().collect::<Vec<_>>().join(" "), zone, text, project, model })
}

fn own_zone(clock: &dyn Clock) -> Result<String, Error> {
    let zone = clock.zone();
    // A machine that is set to no zone shows UTC.
    let name = if zone.is_unknown() { Some("UTC") } else { zone.iana_name() };
    let nameless = || Error::Invalid(why::zone_has_no_name());
    name.map(Into::into).ok_or_else(nameless)
}

pub fn alert_id(id: &ScheduleId) -> String {
    format!("schedule:{id}")
}

/// Sets its next time. Times that have passed are not made up for, and none comes twice if the clock was set back.
pub fn set_next_time(draft: &Draft, schedule: &mut Schedule, times: &Times) {
    schedule.next_at = times.after(draft.now.max(schedule.state.last_due.unwrap_or(draft.now)));
}

pub fn enable(draft: &mut Draft, schedule: &mut Schedule, times: &Times) {
    // A time that is due already is kept, so that it still gets its run.
    if schedule.next_at.is_none_or(|next| next > draft.now) {
        set_next_time(draft, schedule, times);
    }
    (schedule.state.failures, schedule.state.stopped_because) = (0, None);
    draft.write(Write::ClearAlert(alert_id(&schedule.id)));
}

pub fn disable(draft: &mut Draft, schedule: &mut Schedule) {
    (schedule.next_at, schedule.state.stopped_because) = (None, None);
    draft.write(Write::ClearAlert(alert_id(&schedule.id)));
}

/// Removes the schedule. Its Tickets stay, and an open one goes on.
pub fn remove(draft: &mut Draft, id: &ScheduleId) {
    draft.write(Write::RemoveSchedule(id.clone()));
    draft.write(Write::ClearAlert(alert_id(id)));
}

/// The row's guard is what lets only one host, and one attempt, open a due time's Ticket.
pub fn save(draft: &mut Draft, schedule: &mut Schedule) {
    schedule.revision += 1;
    draft.write(Write::PutSchedule(Box::new(schedule.clone())));
}
