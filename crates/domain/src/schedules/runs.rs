//! A schedule's runs: opening one, skipping one, and what their ends mean for it.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::schedule::{Schedule, ScheduledRun};
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::{LocalTime, Timestamp};
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice;
use crate::change::notice_body::NoticeBody;
use crate::projects::project;
use crate::schedules::plan;
use crate::schedules::times::Times;
use crate::text;
use crate::ticket::filing::{self, Request};
use crate::ticket::{model, scheduled};

/// So many failed runs in a row stop a schedule.
const FAILURES: u32 = 3;

/// Records the state of the schedule's last run. If that run was reopened, `last` is its latest successor.
pub fn record_last_run(draft: &mut Draft, schedule: &mut Schedule, last: &Ticket) {
    let state = &mut schedule.state;
    state.last_run = Some(last.id.clone());
    schedule.awaited = last.is_open().then(|| last.id.clone());
    if last.status() == Status::Done {
        (state.failures, state.last_done) = (0, Some(last.id.clone()));
    } else if last.status() == Status::Failed && !std::mem::replace(&mut state.is_last_counted, true) {
        state.failures += 1;
        if state.failures >= FAILURES && schedule.next_at.is_some() {
            let why = why::schedule_runs_failed(state.failures, &last.id);
            stop(draft, schedule, why);
        }
    }
}

/// Disables the schedule, and tells both the operator and its Router.
pub fn stop(draft: &mut Draft, schedule: &mut Schedule, why: Why) {
    let id = &schedule.id;
    let news = why::schedule_stopped(id, &why);
    draft.raise(plan::alert_id(id), "schedule-stopped", why::schedule_enable_hint(&news, id));
    let router = schedule.state.filer.clone().unwrap_or_else(|| notice::fallback(draft.settings));
    let body = NoticeBody::ScheduleStopped { schedule: id, note: &format!("{}. Tell them.", news.english()) };
    notice::post_to(draft, &[router], &format!("schedule-stopped:{}", draft.hex(16)), &body);
    (schedule.next_at, schedule.state.stopped_because) = (None, Some(why));
}

/// Opens a run for the time `due`, or skips it if the last run is still open. Later times that have passed too get no
/// run of their own.
pub fn run_or_skip(draft: &mut Draft, schedule: &mut Schedule, times: &Times, due: Timestamp) {
    schedule.state.last_due = Some(due);
    plan::set_next_time(draft, schedule, times);
    let Some(last) = &schedule.awaited else {
        open(draft, schedule, Some(times.local(due)), None);
        return;
    };
    schedule.state.skipped += 1;
    // Only the first skip is logged, since a run may wait for days and these lines would fill its timeline.
    if schedule.state.skipped == 1 {
        draft.log(LogKind::ScheduleSkipped, last, Why::quote(times.local(due).shown));
    }
}

/// `asker` is the Router through which the operator asked for a run that is not due.
pub fn open(draft: &mut Draft, schedule: &mut Schedule, due: Option<LocalTime>, asker: Option<&RouterId>) -> TicketId {
    let state = &mut schedule.state;
    let text = draft.scrubbed(&state.plan.text);
    let title = format!("[{}] {}", schedule.id, text::summarize(&text, 60));
    let filer = asker.or(state.filer.as_ref());
    let mut ticket = filing::open(draft, &Request { text: &text, title: Some(&title), filer, ..Request::default() });
    if let Some(name) = &state.plan.project {
        project::assign(draft, &mut ticket, name.clone());
    }
    if let Some(name) = &state.plan.model {
        model::choose(&mut ticket, name.clone());
    }
    let mut earlier = Vec::from_iter(state.last_run.iter().chain(&state.last_done).cloned());
    earlier.dedup();
    let run = ScheduledRun { schedule: schedule.id.clone(), may_end_quietly: due.is_some(), due, earlier };
    scheduled::mark(draft, &mut ticket, run);
    (state.last_run, state.skipped, state.is_last_counted) = (Some(ticket.id.clone()), 0, false);
    schedule.awaited = Some(ticket.id.clone());
    ticket.id
}
