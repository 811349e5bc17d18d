//! Effects for a Ticket that need no worker.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::Action;

use crate::change::draft::Draft;
use crate::change::prompts;

/// The lane for steps that run without a worker. It is separate because stopping a worker empties the worker's lane.
pub fn publish_lane(ticket: &Ticket) -> String {
    format!("publish:{}", ticket.id)
}

pub fn without_slot(draft: &mut Draft, ticket: &Ticket, action: Action) {
    draft.enqueue(prompts::host(draft, ticket), publish_lane(ticket), action);
}

/// Has a Ticket check again whether the Tickets that it comes after are done.
pub fn recheck_dependencies(draft: &mut Draft, waiting: &TicketId) {
    draft.enqueue(draft.settings.host.clone(), format!("after:{waiting}"), Action::Release { ticket: waiting.clone() });
}

/// Call it when a Ticket ends or is reopened, and when its result changes state.
pub fn wake_dependents(draft: &mut Draft, ticket: &Ticket) {
    for waiting in &ticket.state.dependents {
        recheck_dependencies(draft, waiting);
    }
    wake_goal(draft, ticket);
}

/// Has the goal that the Ticket works for look at its steps again, or the Ticket itself if it is a goal with steps.
pub fn wake_goal(draft: &mut Draft, ticket: &Ticket) {
    let own = ticket.state.goal.as_ref().filter(|goal| !goal.steps.is_empty()).map(|_| &ticket.id);
    if let Some(goal) = ticket.state.part_of.as_ref().map(|part| &part.goal).or(own) {
        draft.follow_goal(goal);
    }
}
