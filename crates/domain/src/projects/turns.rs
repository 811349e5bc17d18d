//! The checks of one project take turns on each host, in the order in which they were asked for.

use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::checkout::{Checkout, Project};
use concierge_ports::records::ticket::{Hold, Ticket};

use crate::change::draft::Draft;
use crate::change::steps;
use crate::ticket::holds;

/// Whether the claim is the commit that the Ticket started from, which is the base or has passed already.
pub fn is_no_change(checkout: &Checkout) -> bool {
    let Some(claim) = &checkout.claim else { return false };
    let inherited = checkout.from.as_ref().and_then(|from| from.commit.as_ref());
    let is_start = checkout.base.iter().map(|base| &base.commit).chain(inherited).any(|start| *start == claim.commit);
    // A branch that an earlier `done` has made must not be left behind.
    is_start && (checkout.result.is_none() || checkout.remarks.is_no_change)
}

pub fn needs_turn(project: &Project, checkout: &Checkout) -> bool {
    project.check.is_some() && !is_no_change(checkout)
}

/// Gives up the slot. The check is run without one when its turn comes.
pub fn wait(draft: &mut Draft, ticket: &mut Ticket) {
    holds::put(draft, ticket, Hold::Check, StopManner::AfterReport);
    steps::take_next_step(draft, ticket);
}
