//! Which faults have hit which Ticket, and so what may and may not happen to a diligent worker's.

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::outbound::model::ModelError;
use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Hold, Status, Ticket};

use crate::ci_changes::Accepted;
use crate::landing::Merges;
use crate::tempers::{Temper, temper};

/// A Ticket is given up after this many errors in a row, and nothing can tell that many short outages from a fault of its own.
const TRIES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Provider,
    Remote,
    Disk,
    /// Of one call alone.
    Once,
}

#[derive(Default)]
pub struct Weather {
    pub is_calm: bool,
    pub has_schedules: bool,
    pub clock_jumps: u32,
    /// Of a call by a worker that the provider refuses alone.
    pub last_own_refusal: Option<ModelError>,
    pub merges: Merges,
    pub accepted: Accepted,
    /// The notes that the operator has added or accepted, whether or not the engine took the order.
    pub wanted_notes: BTreeSet<String>,
    /// How many of each kind have begun.
    begun: BTreeMap<Fault, u32>,
    /// However often one outage hits a Ticket, it counts once.
    hits: BTreeMap<TicketId, BTreeSet<(Fault, u32)>>,
    stopped_in_calm: BTreeSet<TicketId>,
}

/// The Tickets whose clones are read in making this one.
pub fn earlier(checkout: &Checkout) -> impl Iterator<Item = &TicketId> {
    checkout.from.iter().chain(&checkout.beside).map(|lineage| &lineage.ticket)
}

/// Stands for the Ticket that reads the clone of `earlier`, since that call does not name it.
pub fn heir_of(earlier: &TicketId) -> TicketId {
    format!("the heir of {earlier}").into()
}

impl Weather {
    pub fn begin(&mut self, fault: Fault) {
        *self.begun.entry(fault).or_default() += 1;
    }

    pub fn hit(&mut self, ticket: &TicketId, fault: Fault) {
        if fault == Fault::Once {
            self.begin(fault);
        }
        self.hits.entry(ticket.clone()).or_default().insert((fault, self.begun[&fault]));
    }

    pub fn check_move(&mut self, before: &Ticket, after: &Ticket) {
        let (id, failure) = (&after.id, &*after.failure().unwrap_or_default());
        if temper(id) != Temper::Diligent || !before.status().is_open() {
            return;
        }
        let branch = before.state.checkout.as_ref().and_then(|it| it.goal_branch.as_ref().or(it.gathers.as_ref()));
        let has_lost_branch = branch.is_some_and(|branch| after.host.as_ref() != Some(&branch.host));
        // Cancelling and reopening are the operator's doing, and no work outlives the host of its goal's branch.
        if after.status() == Status::Failed && !failure.starts_with("reopened as") && !has_lost_branch {
            // A goal's clone is made from commits that go by its own name.
            let as_own_heir = before.state.goal.as_ref().map(|_| heir_of(id));
            let names =
                before.state.checkout.iter().flat_map(earlier).map(heir_of).chain([id.clone()]).chain(as_own_heir);
            let hits: BTreeSet<_> = names.filter_map(|name| self.hits.remove(&name)).flatten().collect();
            let is_fair = hits.len() >= TRIES && failure.contains("(tried ");
            assert!(is_fair, "invariant 7: the diligent {id} has failed after {hits:?}: {failure}");
        }
        // What is left of the storm's last outage may stop it once more.
        if before.status() == Status::Running && after.has(Hold::Provider) {
            let has_reason =
                self.begun.contains_key(&Fault::Provider) && (!self.is_calm || self.stopped_in_calm.insert(id.clone()));
            assert!(has_reason, "invariant 8: the diligent {id} is stopped for another Ticket's fault");
        }
    }
}
