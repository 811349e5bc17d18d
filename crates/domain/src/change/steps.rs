//! The slow steps that code takes for a Ticket: which is next, and setting it going.

use concierge_ports::records::checkout::{Checkout, Claim, Stage};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;

use crate::change::draft::Draft;
use crate::change::{outbox, prompts};

/// The step that has to come before the worker, or before the Ticket is done.
pub fn stage(ticket: &Ticket) -> Option<Stage> {
    if ticket.state.review.submission.is_some() {
        return Some(Stage::Review);
    }
    match ticket.state.checkout.as_ref()? {
        Checkout { base: None, .. } => Some(Stage::Clone),
        Checkout { is_set_up: false, .. } => Some(Stage::Setup),
        Checkout { claim, .. } => claim.as_ref().map(|claim| claim.stage),
    }
}

/// With each of these, the worker has reported `done`, and what follows needs no slot.
pub const WITHOUT_SLOT: [Hold; 3] = [Hold::Publish, Hold::Check, Hold::RedBase];

/// For all that needs no worker, so that no stop of one overtakes it.
pub fn publish_lane(ticket: &Ticket) -> String {
    format!("publish:{}", ticket.id)
}

/// Returns whether there was a step to take.
pub fn take_next_step(draft: &mut Draft, ticket: &Ticket) -> bool {
    let Some(stage) = stage(ticket) else { return false };
    let action = Action::Step { ticket: ticket.id.clone(), round: ticket.rounds, stage };
    if stage >= Stage::Push || ticket.holds.contains(&Hold::Check) {
        go_on_without_slot(draft, ticket, action);
    } else {
        prompts::overtake(draft, ticket, action);
    }
    true
}

pub fn go_on_without_slot(draft: &mut Draft, ticket: &Ticket, action: Action) {
    stop_without_slot(draft, ticket);
    draft.enqueue(prompts::host(draft, ticket), publish_lane(ticket), action);
}

pub fn stop_without_slot(draft: &mut Draft, ticket: &Ticket) {
    let (host, lane) = (prompts::host(draft, ticket), publish_lane(ticket));
    draft.write(Write::VoidLane { host, lane });
}

/// Ends a check that has no slot, and the wait for one or for the base.
pub fn leave_checks(draft: &mut Draft, ticket: &mut Ticket) {
    ticket.state.checkout.iter_mut().for_each(|checkout| checkout.checks.red_base = None);
    if [Hold::Check, Hold::RedBase].map(|hold| ticket.holds.remove(&hold)).contains(&true) {
        stop_without_slot(draft, ticket);
    }
}

pub fn refusal(ticket: &Ticket) -> Option<&String> {
    ticket.state.checkout.as_ref()?.refusal.as_ref().filter(|_| ticket.holds.contains(&Hold::Publish))
}

pub fn take_claim(ticket: &mut Ticket) -> Option<Claim> {
    let checkout = ticket.state.checkout.as_mut()?;
    checkout.refusal = None;
    checkout.ci.shown.clear();
    ticket.holds.remove(&Hold::CiChange);
    checkout.claim.take()
}

/// A new message means more work, so a check of the old is of no use, and neither is offering what is refused or
/// what waits for its change to CI definitions.
pub fn interrupt(draft: &mut Draft, ticket: &mut Ticket) {
    if refusal(ticket).is_some() || ticket.holds.contains(&Hold::CiChange) {
        take_claim(ticket);
        ticket.holds.remove(&Hold::Publish);
        draft.write(Write::ClearAlert(outbox::stuck_alert(&prompts::host(draft, ticket), &publish_lane(ticket))));
        return stop_without_slot(draft, ticket);
    }
    if stage(ticket) != Some(Stage::Check) {
        return;
    }
    take_claim(ticket);
    leave_checks(draft, ticket);
    if ticket.status == Status::Running {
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
