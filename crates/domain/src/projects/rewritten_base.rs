//! A base that has lost commits which a Ticket's branch still has. The operator may have removed a leaked file.

use concierge_ports::outbound::landings::Sides;
use concierge_ports::records::checkout::Base;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::projects::verification;
use crate::ticket::machine::Event;
use crate::ticket::messages;
use crate::ticket::{brief, machine};

/// Sends the work back to be rebased. That costs a try only if the worker was told before.
pub fn send_back(draft: &mut Draft, ticket: &mut Ticket, sides: &Sides) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    let has_heard = sides.dropped.iter().all(|commit| checkout.leaves_behind.contains(commit));
    checkout.leaves_behind = sides.left_out().cloned().collect();
    let base = Base { name: sides.branch.clone(), commit: sides.tip.clone() };
    checkout.move_base(Some(base.clone()));
    let what = why::has_dropped_commits(&base.name);
    let why =
        why::rebase_advice(&base.name, why::keep_dropped_out(), brief::rebase_command(&base, &checkout.leaves_behind));
    if has_heard {
        return verification::send_back(draft, ticket, &why, &what);
    }

    draft.log(LogKind::ProjectSentBack, &ticket.id, &what);
    machine::apply(draft, ticket, Event::SentBack);
    messages::tell(draft, ticket, &why::costs_no_try(why));
}
