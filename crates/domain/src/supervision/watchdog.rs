//! Whether a running Ticket advances, and what follows when it does not.

use std::time::Duration;

use concierge_ports::outbound::sessions::{Activity, Observation, Presence};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::watch::{Demand, Marks, Rescue, Watch};
use concierge_ports::store::effect::Effect;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::Finding;
use crate::change::{outbox, prompts};
use crate::supervision::wording::Wording;
use crate::ticket::{ending, escalation, run_time};

/// What one probe of a worker shows.
pub struct Probe<'a> {
    pub activity: &'a Activity,
    /// `None` if the directory could not be read.
    pub files: Option<u64>,
    pub wording: &'a Wording,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Diagnosis {
    Healthy,
    /// Only the worker's files show that it is at work.
    WritingFiles,
    Still,
    Demand(Why),
    Fail(Why),
}

/// When the next probe is due. That is now if the clock was set back.
pub fn due(settings: &Settings, probed_at: Timestamp, now: Timestamp) -> Timestamp {
    if now < probed_at { now } else { probed_at + settings.watchdog_interval }
}

/// Whether the worker is only waiting for a prompt that we have not delivered yet. After several failed deliveries it
/// is judged anyway, so that its Ticket ends.
pub fn waits_for_our_prompt(ticket: &Ticket, seen: &Observation, prompt: &Effect) -> bool {
    let needs_it = seen.presence != Presence::Busy || ticket.state.watch.demand.is_some();
    needs_it && prompt.attempts < outbox::FAILURES_BEFORE_ALERT
}

/// Judges one period, which lasted `awake`.
pub fn judge(settings: &Settings, watch: &mut Watch, probe: &Probe, awake: Duration, now: Timestamp) -> Diagnosis {
    if let Some(Demand { at, why }) = &watch.demand {
        let ago = now.since(*at).as_secs();
        let tool = probe.wording.tool;
        return Diagnosis::Fail(why::watchdog_failed(why, tool, ago));
    }
    let Activity { work, output, repeats, call, background, .. } = probe.activity;
    let before = watch.marks;
    watch.marks = Marks { work: *work, output: *output, files: probe.files.unwrap_or(before.files) };
    let earlier = watch.in_flight.take();
    watch.in_flight = call.as_ref().or(background.as_ref()).map(|id| {
        let lasted = earlier.filter(|(same, _)| same == id).map(|(_, lasted)| lasted + awake);
        (id.clone(), lasted.unwrap_or_default())
    });
    let is_looping = *repeats >= settings.loop_call_limit;
    let is_waiting = watch.in_flight.as_ref().is_some_and(|(_, lasted)| *lasted < settings.tool_call_limit);
    let is_busy = is_waiting || (*work, *output) != (before.work, before.output);
    let is_healthy = std::mem::take(&mut watch.has_news) || (is_busy && !is_looping);
    if is_healthy || watch.marks.files != before.files {
        run_time::mark_progress(watch, now);
        return if is_healthy { Diagnosis::Healthy } else { Diagnosis::WritingFiles };
    }
    watch.still_probes += 1;
    watch.silent_for += awake;
    if watch.still_probes < settings.loop_repeat_limit && watch.silent_for < settings.idle_fail {
        return Diagnosis::Still;
    }
    Diagnosis::Demand(match &watch.in_flight {
        _ if is_looping => why::call_repeats(repeats),
        Some((_, lasted)) => why::call_too_long(lasted.as_secs()),
        None if watch.silent_for >= settings.idle_fail => why::worker_idle(watch.silent_for.as_secs()),
        None => why::no_state_change(watch.still_probes),
    })
}

/// `is_undelivered` says that a prompt could not be delivered. That is no fault of the worker, so a stronger model would not help.
pub fn act_on(draft: &mut Draft, ticket: &mut Ticket, diagnosis: &Diagnosis, is_undelivered: bool) {
    match diagnosis {
        Diagnosis::Healthy | Diagnosis::Still => {}
        Diagnosis::WritingFiles => draft.log(LogKind::WatchdogArtifactProgress, &ticket.id, Why::default()),
        Diagnosis::Demand(why) => {
            ticket.state.watch.demand = Some(Demand { at: draft.now, why: why.clone() });
            // A demand counts as step (a) of the lost-worker procedure. The Router gets no reminder, since the watchdog
            // fails the Ticket itself.
            ticket.state.watch.rescue.get_or_insert(Rescue::Asked { at: draft.now, told: true });
            ticket.nudged_at = Some(draft.now);
            draft.log(LogKind::WatchdogNudged, &ticket.id, why);
            prompts::steer_must_read(draft, ticket, &(Wording::of(ticket).demand)());
        }
        Diagnosis::Fail(error) => {
            draft.log(LogKind::WatchdogFailedAfterNudge, &ticket.id, Why::default());
            if !ticket.life.is_working() || is_undelivered || !escalation::escalate(draft, ticket, error) {
                ending::fail(draft, ticket, error);
            }
        }
    }
}

pub fn finding(ticket: &Ticket) -> Finding<'_> {
    let detail = ticket.state.watch.demand.as_ref().map(|demand| demand.why.english());
    Finding { ticket_id: &ticket.id, verdict: "nudged", detail }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::supervision::wording::WORKER;

    /// One letter per five-minute probe: what the probe sees. Returns one letter per diagnosis.
    fn verdicts(settings: &Settings, probes: &str) -> String {
        let mut watch = Watch::default();
        let mut activity = Activity::default();
        let mut files = 0;
        let mut diagnosis = |seen| {
            activity.call = (seen == 'c').then(|| "call".into());
            activity.repeats = if seen == 'l' { 8 } else { 0 };
            activity.output += u64::from("ol".contains(seen));
            files += u64::from(seen == 'f');
            let probe = Probe { activity: &activity, files: Some(files), wording: &WORKER };
            match judge(settings, &mut watch, &probe, Duration::from_mins(5), Timestamp(0)) {
                Diagnosis::Healthy => 'h',
                Diagnosis::WritingFiles => 'w',
                Diagnosis::Still => '.',
                Diagnosis::Fail(_) => 'F',
                Diagnosis::Demand(why) => {
                    watch.demand = Some(Demand { at: Timestamp(0), why });
                    'D'
                }
            }
        };
        probes.chars().map(&mut diagnosis).collect()
    }

    #[test]
    fn what_counts_as_advancing() {
        let settings = Settings { tool_call_limit: Duration::from_mins(20), ..Settings::default() };
        for (probes, expected) in
            [("....", "..DF"), ("..o..f..", "..h..w.."), ("...o", "..DF"), ("llll", "..DF"), ("cccccccc", "hhhh..DF")]
        {
            assert_eq!(verdicts(&settings, probes), expected, "{probes}");
        }
        let impatient = Settings { idle_fail: Duration::from_mins(10), loop_repeat_limit: 99, ..settings };
        assert_eq!(verdicts(&impatient, "..."), ".DF");
    }
}
