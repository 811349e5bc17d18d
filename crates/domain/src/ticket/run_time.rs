//! For how long a Ticket has run, and when it last advanced.

use std::time::Duration;

use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::watch::Watch;

use crate::change::draft::Draft;

/// A busy machine runs a probe late, which is not the same as having slept.
const LATENESS: Duration = Duration::from_secs(5);

/// The time since the last probe, unless the machine slept or its clock jumped.
pub fn awake_since_probe(settings: &Settings, watch: &Watch, now: Timestamp) -> Option<Duration> {
    let longest = settings.watchdog_interval.saturating_mul(2).saturating_add(LATENESS);
    Some(now.since(watch.probed_at)).filter(|gap| watch.probed_at <= now && *gap <= longest)
}

pub fn advanced(watch: &mut Watch, now: Timestamp) {
    (watch.still_probes, watch.silent_for, watch.demand, watch.active_at) = (0, Duration::ZERO, None, now);
}

/// Adds the time since the last probe to a running Ticket's, and returns it. Sleep does not count.
pub fn clock_run(draft: &Draft, ticket: &mut Ticket) -> Option<Duration> {
    let is_running = ticket.status() == Status::Running;
    let state = &mut ticket.state;
    let awake = awake_since_probe(draft.settings, &state.watch, draft.now);
    let awake = awake.filter(|_| is_running);
    state.spend.ran_for += awake.unwrap_or_default();
    state.watch.probed_at = draft.now;
    awake
}
