//! What the operator has said of each result. A revision that was sent back never reaches the base (invariant 18), and a
//! change to a protected file does only on their word (invariant 20).

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::ticket::{Origin, Status, Ticket};

use crate::engine::{Task, now};
use crate::proofs::OldTests;
use crate::{World, reverts};

#[derive(Default)]
pub struct Orders {
    /// Each with the Ticket that was to revise it.
    sent_back: BTreeMap<CommitId, TicketId>,
    /// The Tickets whose results a call by the operator has queued.
    ordered: BTreeSet<TicketId>,
    pub old_tests: OldTests,
}

/// A worker's commit whose name ends in 6 changes a protected file.
pub fn is_protected(commit: &str) -> bool {
    commit.ends_with('6') && !commit.contains('@')
}

impl Orders {
    /// It reads only the new Ticket, since the result's own record is what has to be right.
    pub fn note_new(&mut self, ticket: &Ticket) {
        if let Some(newest) = ticket.state.revises.as_ref().and_then(|revises| revises.revisions.last()) {
            self.sent_back.insert(newest.commit.clone(), ticket.id.clone());
        }
    }

    pub fn note_move(&mut self, world: &World, task: &Task, before: &Ticket, after: &Ticket) {
        let is_operators = matches!(task, Task::Attended(_));
        if is_operators {
            self.old_tests.note_order(after);
        }
        let Some(landing) = &after.state.landing else { return };
        let Some(entry) = landing.entry() else { return };
        if (is_operators || reverts::is_by_engine(after)) && entry.is_ordered {
            self.ordered.insert(after.id.clone());
        }
        let has_entered = before.state.landing.as_ref().is_none_or(|before| before.entry().is_none());
        let Some(id) = self.sent_back.get(&landing.offer.commit).filter(|_| has_entered) else { return };
        let reviser = now(world.ticket(id));
        let has_come_to_nothing = !reviser.status().is_open() && reviser.state.landing.is_none();
        // A remark on a pull request need not ask for a change.
        let was_remark = reviser.origin == Origin::Source && reviser.status() == Status::Done;
        if has_come_to_nothing && (is_operators || was_remark) {
            self.sent_back.remove(&landing.offer.commit);
        }
    }

    /// The base gets `result` as the result of `ticket`, and with it the earlier result `carried`.
    pub fn check_landing(&self, ticket: &TicketId, result: &CommitId, carried: Option<&CommitId>) {
        for commit in carried.into_iter().chain([result]) {
            assert!(!self.sent_back.contains_key(commit), "invariant 18: {commit} was sent back, and has landed");
        }
        self.old_tests.check_landing(ticket, result);
        let may_land = !is_protected(result) || self.ordered.contains(ticket);
        assert!(may_land, "invariant 20: {ticket} changes a protected file, and has landed by itself");
    }
}
