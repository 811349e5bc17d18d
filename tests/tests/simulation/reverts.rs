//! An operator who takes results back. A Ticket reads as reverted exactly if the base has lost its change (invariant 22),
//! and no change is reverted twice (invariant 23).

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::inbound::tools::{ControlAction, Reopen, Tools};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::Ticket;
use concierge_tests::{session, unattended};

use crate::cast::ROUTERS;
use crate::run::Sim;

/// What the base has really lost, whatever the store says.
#[derive(Default)]
pub struct Reverts {
    /// For each revert and each revision of one, the result that it takes back.
    targets: BTreeMap<TicketId, TicketId>,
    lost: BTreeSet<TicketId>,
    /// The results for which the operator may have set two reverts going: they have made one by hand, or have given
    /// one up that they can still land or reopen.
    contested: BTreeSet<TicketId>,
}

/// Whether the Ticket is a revert that has had no worker.
pub fn is_by_engine(ticket: &Ticket) -> bool {
    ticket.state.reverts.is_some() && ticket.rounds == 0
}

impl Reverts {
    pub fn is_lost(&self, result: &TicketId) -> bool {
        self.lost.contains(result)
    }

    pub fn note_new(&mut self, ticket: &Ticket) {
        let own = ticket.state.reverts.as_ref().map(|reverts| &reverts.ticket);
        let inherited = ticket.state.revises.as_ref().and_then(|revises| self.targets.get(&revises.ticket));
        if let Some(target) = own.or(inherited).cloned() {
            self.targets.insert(ticket.id.clone(), target);
        }
    }

    pub fn note_move(&mut self, ticket: &Ticket) {
        let state = ticket.state.landing.as_ref().map(|landing| landing.code());
        if !ticket.status().is_open() && matches!(state, None | Some(LandingState::Discarded | LandingState::Reverted))
        {
            self.contested.extend(self.targets.get(&ticket.id).cloned());
        }
    }

    /// Whether git finds nothing left for that revert to do. Unless the operator is behind that, nothing hides it here.
    pub fn is_overtaken(&self, revert: &TicketId) -> bool {
        self.targets.get(revert).is_some_and(|target| self.is_lost(target) && self.contested.contains(target))
    }

    /// The base gets the result of that Ticket.
    pub fn check_landing(&mut self, ticket: &TicketId) {
        let Some(target) = self.targets.get(ticket) else { return };
        let is_first = self.lost.insert(target.clone());
        assert!(is_first || self.contested.contains(target), "invariant 23: {ticket} has reverted {target} again");
        if let Some(restored) = self.targets.get(target) {
            self.lost.remove(restored);
        }
    }

    fn is_revert_of_revert(&self, ticket: &TicketId) -> bool {
        self.targets.get(ticket).is_some_and(|target| self.targets.contains_key(target))
    }

    /// Returns false for a result that is gone already, or is a revert itself.
    fn take_off_by_hand(&mut self, result: &TicketId) -> bool {
        let is_taken = !self.targets.contains_key(result) && self.lost.insert(result.clone());
        self.contested.extend(is_taken.then(|| result.clone()));
        is_taken
    }
}

impl Sim {
    /// Reverts or reopens a result that the queue has put on a local base. Returns whether there was one.
    pub fn operator_takes_back(&mut self) -> bool {
        let landed = {
            let merges = &self.checker.weather.lock().unwrap().merges;
            let results =
                self.checker.results(LandingState::Landed).chain(self.checker.results(LandingState::Reverted));
            let results = results.filter(|(id, landing)| {
                merges.landed.contains(*id)
                    && self.checker.tickets[*id].state.part_of.is_none()
                    && landing.landed_from().is_some()
                    && !merges.reverts.is_revert_of_revert(id)
            });
            Vec::from_iter(results.map(|(id, landing)| (id.clone(), landing.code())))
        };
        let Some((id, state)) = self.rng.choice(landed) else { return false };
        let router = self.rng.choice(ROUTERS).unwrap();
        let roll = self.rng.u8(..6);
        let caller = if roll == 0 { unattended(router) } else { session(router) };
        self.trace(("takes back", &id, state, roll));

        match (state, roll) {
            (LandingState::Reverted, ..3) => self.engine.call(caller.is_attended(), async move |core| {
                drop(core.reopen(&caller, Reopen { ticket_id: id, ..Reopen::default() }).await);
            }),
            (_, 1 | 2) => self.revert_by_hand(&id),
            (_, 3 | 4) => (0..2).for_each(|_| self.control(caller.clone(), ControlAction::Revert, Some(id.clone()))),
            _ => self.control(caller, ControlAction::Revert, Some(id)),
        }
        true
    }

    fn revert_by_hand(&mut self, result: &TicketId) {
        let is_taken = self.checker.weather.lock().unwrap().merges.reverts.take_off_by_hand(result);
        if is_taken {
            self.base_moves("by-hand", false);
        }
    }
}
