//! A Ticket that is a run of a schedule: what its worker is told, and when it may end without a notice.

use concierge_ports::records::report::Report;
use concierge_ports::records::schedule::ScheduledRun;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::why::{self, Locale};
use serde_json::{Value, json};

use crate::change::draft::Draft;
use crate::change::result;
use crate::reference::Reference;
use crate::text::{self, fence};
use crate::ticket::{reports, test_markers};

pub fn mark(draft: &mut Draft, ticket: &mut Ticket, run: ScheduledRun) {
    for earlier in &run.earlier {
        draft.link(&Reference::ticket(&ticket.id), &Reference::ticket(earlier), "earlier-run");
    }
    // A nightly smoke test is real work, and its failure must be seen.
    test_markers::presume_real(ticket);
    ticket.state.scheduled = Some(run.into());
    draft.save(ticket);
}

/// Notes a hold on a run. After a hold that a person was told of or has set, the run may no longer end quietly.
pub fn held(ticket: &mut Ticket, hold: Hold) {
    if let Some(run) = &mut ticket.state.scheduled {
        run.may_end_quietly &=
            matches!(hold, Hold::Provider | Hold::Project | Hold::Check | Hold::Publish | Hold::Disk);
    }
}

fn may_end_quietly(ticket: &Ticket) -> bool {
    ticket.state.scheduled.as_ref().is_some_and(|run| run.may_end_quietly) && ticket.state.prompts.last_message == 0
}

/// Whether the run has ended with nothing to tell. A run that made a commit is always reported.
pub fn has_ended_quietly(ticket: &Ticket, report: &Report) -> bool {
    report.quiet && ticket.status() == Status::Done && may_end_quietly(ticket) && result::branch(ticket).is_none()
}

pub fn for_brief(ticket: &Ticket, earlier: &[Ticket]) -> Option<Value> {
    let run = ticket.state.scheduled.as_ref()?;
    let locale = text::ticket_locale(ticket);
    let mut brief = json!({"id": run.schedule, "due": due(ticket, locale), "note": why::brief_one_run().words(locale)});
    if may_end_quietly(ticket) {
        brief["quiet"] = why::brief_quiet().words(locale).into();
    }
    if !earlier.is_empty() {
        brief["earlier_runs"] = earlier.iter().map(|run| earlier_run(run, locale)).collect();
    }
    Some(brief)
}

fn due(ticket: &Ticket, locale: Locale) -> String {
    let due = ticket.state.scheduled.as_ref().and_then(|run| run.due.as_ref());
    due.map_or_else(|| why::run_on_request().words(locale), |due| due.shown.clone())
}

/// An earlier run, for the brief. Its report is fenced, or one run that was misled by what it read could instruct all
/// later ones.
fn earlier_run(ticket: &Ticket, locale: Locale) -> Value {
    let report = reports::last(ticket);
    let reference = Reference::Report(ticket.id.clone(), None).to_string();
    let said = report.as_ref().map(|report| reports::whole(&report.summary, report.next.as_deref()));
    let failure = || ticket.life.failure().map(|why| why.words(locale));
    let mut run = json!({"ticket_id": ticket.id, "due": due(ticket, locale), "status": ticket.status()});
    if let Some(said) = said.filter(|_| ticket.status() == Status::Done).or_else(failure) {
        run["report"] = fence::wrap(&reference, &said).into();
    }
    if let Some(report) = report {
        run["read"] = report.read.unwrap_or(reference).into();
        if !report.evidence.is_empty() {
            run["files"] = Reference::File(ticket.id.clone(), None).to_string().into();
        }
    }
    run
}
