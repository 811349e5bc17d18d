//! The slow steps that code takes for a Ticket: which is next, and setting it going.

use concierge_ports::records::checkout::{Checkout, Claim, Stage};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;

use crate::change::draft::Draft;
use crate::change::prompts;

/// The step that has to come before the worker, or before the Ticket is done.
pub fn stage(ticket: &Ticket) -> Option<Stage> {
    match ticket.state.checkout.as_ref()? {
        Checkout { base: None, .. } => Some(Stage::Clone),
        Checkout { is_set_up: false, .. } => Some(Stage::Setup),
        Checkout { claim, .. } => claim.as_ref().map(|claim| claim.stage),
    }
}

/// A push needs no worker, so no stop of one may overtake it.
pub fn publish_lane(ticket: &Ticket) -> String {
    format!("publish:{}", ticket.id)
}

/// Returns whether there was a step to take.
pub fn take_next_step(draft: &mut Draft, ticket: &Ticket) -> bool {
    let Some(stage) = stage(ticket) else { return false };
    let action = Action::Step { ticket: ticket.id.clone(), round: ticket.rounds, stage };
    match stage {
        Stage::Clone | Stage::Setup | Stage::Check => prompts::overtake(draft, ticket, action),
        Stage::Push | Stage::PullRequest => {
            draft.write(Write::VoidLane { host: prompts::host(draft, ticket), lane: publish_lane(ticket) });
            draft.enqueue(prompts::host(draft, ticket), publish_lane(ticket), action);
        }
    }
    true
}

pub fn take_claim(ticket: &mut Ticket) -> Option<Claim> {
    ticket.state.checkout.as_mut()?.claim.take()
}

/// A new message means more work, so a check of the old is of no use.
pub fn interrupt(draft: &mut Draft, ticket: &mut Ticket) {
    if stage(ticket) == Some(Stage::Check) && take_claim(ticket).is_some() && ticket.status == Status::Running {
        draft.write(Write::VoidLane { host: prompts::host(draft, ticket), lane: prompts::lane(&ticket.id) });
        ticket.state.watch.probed_at = draft.now;
    }
}

pub fn look_again(draft: &mut Draft, waiting: &TicketId) {
    draft.enqueue(draft.settings.host.clone(), format!("after:{waiting}"), Action::Release { ticket: waiting.clone() });
}

/// Call it when a Ticket ends or is reopened.
pub fn wake_dependents(draft: &mut Draft, ticket: &Ticket) {
    ticket.state.dependents.iter().for_each(|waiting| look_again(draft, waiting));
}
