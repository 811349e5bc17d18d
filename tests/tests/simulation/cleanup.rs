//! Nothing is removed that an open Ticket or an unlanded result needs (invariant 30).

use std::collections::BTreeMap;

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::Ticket;

use crate::World;
use crate::engine::now;

fn is_unlanded(ticket: &Ticket) -> bool {
    let state = ticket.state.landing.as_ref().map(|landing| landing.code());
    matches!(state, Some(LandingState::Waiting | LandingState::Landing | LandingState::BeingRevised))
}

/// The Tickets whose commits it cannot do without.
fn needs(ticket: &Ticket) -> Vec<&TicketId> {
    let state = &ticket.state;
    let mut needed = vec![&ticket.id];
    needed.extend(state.landing.iter().map(|landing| &landing.offer.ticket));
    // A reopened Ticket may inherit a starting point that has landed and gone since. It then starts from the base.
    if ticket.is_open() && ticket.reopened_from.is_none() && state.continues.is_none() {
        let start = state.checkout.iter().flat_map(|checkout| &checkout.from).map(|from| &from.ticket);
        needed.extend(start.filter(|id| state.after.contains(id)));
    }
    needed
}

pub fn check(world: &World, tickets: &BTreeMap<TicketId, Ticket>) {
    let cleaned = Vec::from_iter(world.repositories.cleaned.lock().unwrap().keys().cloned());
    if cleaned.is_empty() {
        return;
    }
    for ticket in tickets.values().filter(|ticket| ticket.is_open() || is_unlanded(ticket)) {
        let lost = needs(ticket).into_iter().find(|id| cleaned.contains(id));
        assert!(lost.is_none(), "invariant 30: {} needs {lost:?}, which was removed", ticket.id);
    }
    for id in &cleaned {
        let goal = tickets[id].state.part_of.as_ref().map(|part| &tickets[&part.goal]);
        let is_early = goal.is_some_and(|goal| goal.is_open() || is_unlanded(goal));
        assert!(!is_early, "invariant 30: {id} was removed before its goal had landed");
        assert!(now(world.store.result(id)).unwrap().is_some(), "invariant 30: {id} was removed without its result");
    }
}
