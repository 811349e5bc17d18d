//! Putting holds on Tickets and lifting them. A held Ticket takes no slot and spends nothing.

use std::collections::BTreeMap;

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::records::life::Blocker;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice;
use crate::change::notice_body::NoticeBody;
use crate::ticket::allowance::{self, GlobalState};
use crate::ticket::machine::Event;
use crate::ticket::{machine, view};

const STALE_LISTED: usize = 12;

/// Returns whether the hold is new.
pub fn put(draft: &mut Draft, ticket: &mut Ticket, blocker: Blocker) -> bool {
    let is_new = !ticket.has(blocker.hold());
    if !ticket.life.blockers().contains(&blocker) {
        machine::apply(draft, ticket, Event::Blocked(blocker));
    }
    is_new
}

/// Returns whether the Ticket had a blocker with that hold.
pub fn lift(draft: &mut Draft, ticket: &mut Ticket, hold: Hold) -> bool {
    let had = ticket.life.blockers().iter().any(|blocker| blocker.hold() == hold);
    if had {
        machine::apply(draft, ticket, Event::Unblocked(hold));
    }
    had
}

/// Refuses an action that only a person may take, unless the operator started the caller's turn.
pub fn require_operator(is_attended: bool, to: &Why) -> Result<(), Refusal> {
    if is_attended {
        return Ok(());
    }
    Err(Refusal::new(Reason::OperatorNeeded, why::operator_needed(to)))
}

/// Whether all work is held, by a pause or by a daily budget.
pub fn is_general(settings: &Settings, global: &GlobalState) -> bool {
    let state = &global.installation.state;
    state.paused_at.is_some() || allowance::is_day_spent(settings, global)
}

/// Applies the pause of all work.
pub fn put_general(draft: &mut Draft, ticket: &mut Ticket, global: &GlobalState) {
    let state = &global.installation.state;

    if state.paused_at.is_some() && state.paused_at != ticket.state.excused_from_pause {
        put(draft, ticket, Blocker::Paused);
    }
}

/// Whether a restart would resume the Ticket although it has been idle for longer than `resumeMaxAgeMs`.
pub fn is_stale(settings: &Settings, ticket: &Ticket, now: Timestamp) -> bool {
    let waits_anyway = ticket.life.blockers().iter().any(|blocker| match blocker {
        Blocker::Answer(until) => until.is_none(),
        Blocker::Budget => allowance::is_own_spent(settings, ticket),
        Blocker::Paused | Blocker::Stale | Blocker::Dependency | Blocker::Isolation => true,
        Blocker::Service(_) | Blocker::NotBefore(_) | Blocker::HourlyLimit | Blocker::Disk => false,
    });
    // Finished work starts no worker.
    let starts_nothing = waits_anyway || ticket.life.final_step().is_some();
    let last_active = ticket.updated_at.max(ticket.state.watch.active_at).max(ticket.wake_at().unwrap_or_default());
    !starts_nothing && now.since(last_active) > settings.resume_max_age
}

/// Holds the Tickets as stale. Each Router gets one notice for all of its own.
pub fn put_stale(draft: &mut Draft, tickets: &mut [Ticket]) {
    let mut by_router: BTreeMap<RouterId, Vec<_>> = BTreeMap::new();
    for ticket in tickets {
        put(draft, ticket, Blocker::Stale);
        for router in notice::audience(draft.settings, ticket) {
            by_router.entry(router).or_default().push(view::line(ticket));
        }
    }
    for (router, lines) in by_router {
        let body = NoticeBody::StaleTickets {
            count: lines.len(),
            tickets: &lines[..lines.len().min(STALE_LISTED)],
            note: "These were idle for too long before a restart. Ask the operator whether to resume or cancel them.",
        };
        notice::post_to(draft, &[router], &format!("stale:{}", draft.hex(16)), &body);
    }
}

/// Pauses a Ticket for its goal's sake. One that was paused already stays so when the goal goes on.
pub fn pause_with_goal(draft: &mut Draft, member: &mut Ticket) {
    if let Some(part) = member.state.part_of.as_mut().filter(|_| !member.life.holds().contains(&Hold::Paused)) {
        part.is_paused_with_goal = true;
        put(draft, member, Blocker::Paused);
    }
}
