//! A request is taken back where it was made, or its cause has passed.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Origin;
use concierge_ports::records::trigger::Trigger;
use concierge_ports::store::traits::Followers;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::sources::gate::Admitted;
use crate::sources::to_ticket;
use crate::text;
use crate::ticket::ending::{self, TicketEnding};

/// Cancels what was asked for on that Thread before, and returns that. A Ticket that only quotes the Thread goes on.
pub fn apply(draft: &mut Draft, trigger: &Trigger, followers: &mut Followers) -> Vec<TicketId> {
    let actor = text::summarize(trigger.actor.as_deref().unwrap_or_default(), 60);
    let reason = why::request_taken_back(actor);
    let mut cancelled = Vec::new();
    for (ticket, _) in &mut followers.live {
        if ticket.state.reply_to.as_ref().is_some_and(|to| to.thread == trigger.thread_key && to.asked_at <= trigger.at)
        {
            ending::end(draft, ticket, TicketEnding::Cancelled { by: None, reason: Some(reason.clone()) });
            cancelled.push(ticket.id.clone());
        }
    }
    cancelled
}

/// Cancels what the Thread has opened and no worker has begun. The others hear of it, and go on.
pub fn resolve(draft: &mut Draft, admitted: &Admitted, followers: &mut Followers) -> Vec<TicketId> {
    for (ticket, origin) in &mut followers.live {
        if ticket.rounds == 0 && *origin == Origin::Source {
            let reason = why::resolved_before_start();
            ending::end(draft, ticket, TicketEnding::Cancelled { by: None, reason: Some(reason) });
        } else {
            to_ticket::mention_to(draft, admitted, ticket);
        }
    }
    // Firing again after this is no sign of two bots talking.
    followers.thread.state.bot_streak = followers.thread.state.bot_streak.saturating_sub(1);
    draft.save_thread(&mut followers.thread);
    followers.live.iter().map(|(ticket, _)| ticket.id.clone()).collect()
}
