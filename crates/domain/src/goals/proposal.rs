//! A plan goes to the operator.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::outbound::repositories::WorkTree;
use concierge_ports::records::goal::Plan;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::why::{self, Locale, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, reply};
use crate::goals::plan;
use crate::reference::Reference;
use crate::text;
use crate::ticket::{plan_view, reports};

const SUMMARY_CHARS: usize = 1_000;
const NOTE: &str = "Nothing runs until the operator approves this plan. Show it to them. If they agree, approve this \
                    revision. If they want changes, send their words to the ticket.";

/// Refuses a plan from a Ticket that is a step itself, or that works on commits which the steps would not start from.
pub fn require_plannable(ticket: &Ticket) -> Result<(), Refusal> {
    let state = &ticket.state;
    let is_on_pull_request = state.checkout.as_ref().is_some_and(|it| it.pull_request.is_some() || it.theirs.is_some());
    let why = if state.part_of.is_some() || state.goal.as_ref().is_some_and(|goal| goal.is_gathered) {
        why::step_cannot_plan()
    } else if state.revises.is_some() || state.resolves.is_some() || state.reverts.is_some() || is_on_pull_request {
        why::result_cannot_plan()
    } else {
        return Ok(());
    };
    Err(Refusal::new(Reason::CannotPlan, why))
}

/// Whether the clone is still at its base, or at the result that the Ticket comes after.
pub fn is_untouched(ticket: &Ticket, tree: &WorkTree) -> bool {
    let Some(checkout) = &ticket.state.checkout else { return true };
    let earlier = checkout.builds_on.iter().filter_map(|earlier| earlier.commit.as_ref());
    tree.uncommitted.is_empty() && checkout.bases().chain(earlier).any(|start| *start == tree.commit)
}

/// Makes the plan the goal's next revision, and shows it on the goal's Thread.
pub fn record(draft: &mut Draft, ticket: &mut Ticket, plan: &Plan, kind: LogKind) -> u32 {
    let summary = plan::as_text(plan, text::ticket_locale(ticket));
    let report =
        reports::record_long(draft, ticket, Report { state: ReportState::Progress, summary, ..Report::default() });
    let goal = ticket.state.goal.get_or_insert_default();
    goal.revision += 1;
    goal.proposed = Some(plan.clone());
    goal.plan_report = report.number;
    let revision = goal.revision;
    draft.log(kind, &ticket.id, Why::quote(revision));
    let shown = why::thread_plan(revision, plan::with_contents(plan, reply::locale(ticket)));
    reply::say_fixed(draft, ticket, &format!("plan/{revision}"), &shown);
    draft.save(ticket);
    revision
}

pub fn tell_routers(draft: &mut Draft, ticket: &Ticket) {
    let Some((goal, view)) = ticket.state.goal.as_ref().zip(plan_view::plan(ticket, &Why::english)) else { return };
    let body = NoticeBody::Plan {
        subject: ticket.into(),
        note: NOTE,
        revision: goal.revision,
        summary: text::clip(&view.summary, SUMMARY_CHARS),
        steps: goal
            .proposed
            .iter()
            .flat_map(|plan| &plan.steps)
            .map(|step| plan::heading(step, Locale::English))
            .collect(),
        stops: view.dropped.into_iter().map(|step| step.id).collect(),
        read: Reference::Report(ticket.id.clone(), Some(goal.plan_report)).to_string(),
    };
    notice::post_outcome(draft, ticket, &format!("plan:{}:{}", ticket.id, goal.revision), &body);
}

/// The plan that waits for the operator, if it is the revision that they were shown.
pub fn waiting(ticket: &Ticket, shown: Option<u32>) -> Result<&Plan, Refusal> {
    let refusal = |reason, message| Refusal { ticket_status: Some(ticket.status()), ..Refusal::new(reason, message) };
    let goal = ticket.state.goal.as_ref().filter(|_| ticket.has(Hold::Plan));
    let Some((goal, plan)) = goal.zip(goal.and_then(|goal| goal.proposed.as_ref())) else {
        return Err(refusal(Reason::NoPlanWaits, why::no_plan_waits(&ticket.id)));
    };
    if shown.is_some_and(|shown| shown != goal.revision) {
        return Err(refusal(Reason::OtherRevision, why::plan_has_changed(&ticket.id, goal.revision)));
    }
    Ok(plan)
}

/// Reads the one command that a Thread has, `approve` and a revision. The message may hold nothing else but mentions.
pub fn approval_in(message: &str) -> Option<u32> {
    let words = message.split_whitespace().filter(|word| !word.starts_with('@') && !word.starts_with("<@"));
    let command = words.collect::<String>().to_lowercase();
    let command = command.trim_matches(['`', '/', '.', '。', '!', '！']);
    command.strip_prefix("approve").or(command.strip_prefix("批准"))?.parse().ok()
}
