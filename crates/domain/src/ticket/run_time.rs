//! For how long a Ticket has run, and when it last advanced.

use std::time::Duration;

use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::watch::Watch;

use crate::change::draft::Draft;

/// How late a probe may be before the gap counts as sleep. A busy machine runs probes late.
const LATENESS: Duration = Duration::from_secs(5);

/// The time since the last probe, unless the machine slept or its clock jumped.
pub fn awake_since_probe(settings: &Settings, watch: &Watch, now: Timestamp) -> Option<Duration> {
    let longest = settings.watchdog_interval.saturating_mul(2).saturating_add(LATENESS);
    Some(now.since(watch.probed_at)).filter(|gap| watch.probed_at <= now && *gap <= longest)
}

pub fn mark_progress(watch: &mut Watch, now: Timestamp) {
    watch.still_probes = 0;
    watch.silent_for = Duration::ZERO;
    watch.demand = None;
    watch.active_at = now;
}

/// Adds the time since the last probe to a running Ticket's run time, and returns it. Sleep does not count.
pub fn add_run_time(draft: &Draft, ticket: &mut Ticket) -> Option<Duration> {
    let is_running = ticket.status() == Status::Running;
    let state = &mut ticket.state;
    let awake = awake_since_probe(draft.settings, &state.watch, draft.now);
    let awake = awake.filter(|_| is_running);
    state.spend.ran_for += awake.unwrap_or_default();
    state.watch.probed_at = draft.now;
    awake
}
