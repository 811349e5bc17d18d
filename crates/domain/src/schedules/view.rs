//! Schedules as callers see them.

use concierge_ports::inbound::views::schedules::{RunView, ScheduleLine, ScheduleView};
use concierge_ports::records::schedule::{Plan, Schedule};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Status, Ticket};

use crate::schedules::times::Times;
use crate::text;
use crate::ticket::{reports, scheduled};

const TIMES_SHOWN: usize = 3;

pub fn next_times(schedule: &Schedule, times: &Times) -> Vec<String> {
    let coming = std::iter::successors(schedule.next_at, |last| times.after(*last));
    coming.take(TIMES_SHOWN).map(|at| times.local(at).shown).collect()
}

/// `times` is unset if this machine does not know the schedule's zone.
pub fn schedule(
    settings: &Settings,
    schedule: &Schedule,
    times: Option<&Times>,
    last: Option<&Ticket>,
) -> ScheduleView {
    let (state, Plan { cron, zone, text, project, model }) = (&schedule.state, schedule.state.plan.clone());
    let run = |ticket: &Ticket| {
        let report = reports::last(ticket);
        let said = ticket.failure().or(report.as_ref().map(|report| report.summary.clone()));
        RunView {
            ticket_id: ticket.id.clone(),
            status: ticket.status(),
            opened: times.map_or_else(|| ticket.created_at.iso(), |times| times.local(ticket.created_at).shown),
            opened_at: ticket.created_at,
            summary: said.map(|said| text::summarize(&said, text::SUMMARY_CHARS)),
            quiet: report.as_ref().is_some_and(|report| scheduled::has_ended_quietly(ticket, report)),
            skipped: state.skipped,
        }
    };
    ScheduleView {
        id: schedule.id.clone(),
        cron,
        tz: zone,
        text,
        project,
        model,
        enabled: schedule.next_at.is_some(),
        stopped_because: state.stopped_because.clone(),
        next: match times {
            Some(times) => next_times(schedule, times),
            None => Vec::from_iter(schedule.next_at.map(|at| at.iso())),
        },
        next_at: schedule.next_at,
        // The row learns of a reopened run's success only at its next time.
        failures: if last.is_some_and(|last| last.status() == Status::Done) { 0 } else { state.failures },
        last_run: last.map(run),
        tells: state.filer.as_ref().map_or(&settings.router_session, |filer| &filer.session).clone(),
    }
}

pub fn line(view: ScheduleView) -> ScheduleLine {
    let why_not = if view.stopped_because.is_some() { "stopped" } else { "disabled" };
    ScheduleLine {
        id: view.id,
        cron: view.cron,
        text: text::summarize(&view.text, 60),
        next: view.next.into_iter().next().unwrap_or(why_not.into()),
        last_run: view.last_run.map(|run| format!("{} {}", run.ticket_id, run.status)),
    }
}
