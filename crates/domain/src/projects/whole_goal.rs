//! The steps on a goal's branch become one Ticket's own work, which is then checked like a worker's.

use concierge_ports::outbound::landings::GoalTip;
use concierge_ports::records::checkout::{Claim, Lineage};
use concierge_ports::records::goal::{FiledStep, StepState};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::projects::project;
use crate::text;
use crate::ticket::machine::{self, Event};
use crate::ticket::reports;

pub fn start_from(ticket: &mut Ticket, tip: &GoalTip) {
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.from = Some(Lineage { ticket: ticket.id.clone(), commit: Some(tip.commit.clone()) });
        checkout.add_former_base(tip.base.clone());
    }
}

/// Reports `done` in place of a worker. `goal` is the Ticket itself, or the goal of which it has a part.
pub fn claim(draft: &mut Draft, ticket: &mut Ticket, goal: &Ticket, commit: &CommitId) {
    let summary = summary(ticket, goal);
    let report = Report { state: ReportState::Done, summary: summary.clone(), ..Report::default() };
    reports::record_long(draft, ticket, report);
    machine::apply(draft, ticket, Event::Claimed(Claim { commit: commit.clone(), summary, round: ticket.rounds }));
}

fn summary(ticket: &Ticket, whole: &Ticket) -> String {
    let Some(goal) = &whole.state.goal else { return String::new() };
    let locale = text::ticket_locale(ticket);
    let line = |step: &FiledStep| match step.state {
        StepState::Skipped => format!("- {}", why::goal_skipped_step(&step.title).words(locale)),
        _ => format!("- {}", step.title),
    };
    let here = goal.steps.iter().filter(|step| step.project.as_deref() == project::name(ticket));
    let parts = ticket.state.goal.iter().flat_map(|own| &own.parts).filter(|part| part.state == StepState::Done);
    let parts = Vec::from_iter(parts.map(|part| format!("{} ({})", part.id, part.ticket))).join(", ");
    let order = (!parts.is_empty()).then(|| why::goal_not_atomic(parts).words(locale));
    Vec::from_iter(order.into_iter().chain([goal.summary.clone(), Vec::from_iter(here.map(line)).join("\n")]))
        .join("\n\n")
}
