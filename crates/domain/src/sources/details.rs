//! An event that repeats an earlier one, and has details that the open Ticket lacks. It starts no work.

use concierge_ports::records::ids::{TicketId, TriggerId};
use concierge_ports::records::ticket::Origin;
use concierge_ports::records::trigger::{IS_DETAILED, Trigger};
use concierge_ports::store::traits::Followers;

use crate::change::draft::Draft;
use crate::sources::gate::Admitted;
use crate::sources::to_ticket;

/// The id under which the repeat is stored, if it has details for the Ticket. The id names that Ticket, so that it
/// gets them once.
pub fn id(repeat: &Trigger, earlier: &Trigger, followers: &Followers) -> Option<TriggerId> {
    let (ticket, _) = followers.live.iter().find(|(_, origin)| *origin == Origin::Source)?;
    let has_details = earlier.meta[IS_DETAILED] == true && ticket.created_at <= earlier.created_at;
    let adds_details = repeat.meta[IS_DETAILED] == true && !has_details;
    adds_details.then(|| format!("{}:details:{}", repeat.id, ticket.id).into())
}

/// Hands the details to the Thread's open Tickets, and returns those.
pub fn pass_on(draft: &mut Draft, admitted: &Admitted, followers: &mut Followers) -> Vec<TicketId> {
    for (ticket, _) in &mut followers.live {
        to_ticket::mention_to(draft, admitted, ticket);
    }
    draft.save_thread(&mut followers.thread);
    followers.live.iter().map(|(ticket, _)| ticket.id.clone()).collect()
}
