//! Which Tickets make up one result.

use std::collections::BTreeMap;

use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::ticket::Ticket;

use crate::change::result;
use crate::ticket::goal;

pub type Tickets = BTreeMap<TicketId, Ticket>;

/// What a Ticket is to a result, from the closest to the furthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The first Ticket, or one that revises or reopens it.
    Attempt,
    /// It has a goal's result in another project.
    Part,
    /// A goal's step, a worker for the merge queue, or a revert. Only its cost and its waits count.
    Helper,
}

pub struct Member<'a> {
    pub ticket: &'a Ticket,
    pub role: Role,
    /// How many revisions and reopenings lie between the first Ticket and this one.
    pub retries: u32,
}

/// All Tickets of one result.
pub struct Family<'a> {
    pub first: &'a Ticket,
    pub members: Vec<Member<'a>>,
}

/// The Tickets that may belong to the same result as this one.
pub fn relatives(ticket: &Ticket) -> Vec<TicketId> {
    let state = &ticket.state;
    let mut ids = Vec::new();
    ids.extend([&ticket.reopened_from, &state.reopened_as, &state.resolves].into_iter().flatten());
    ids.extend(state.revises.as_ref().map(|revises| &revises.ticket));
    ids.extend(state.reverts.as_ref().map(|reverts| &reverts.ticket));
    ids.extend(state.part_of.as_ref().map(|part| &part.goal));
    ids.extend(state.continues.as_ref().filter(|_| landed_at(ticket).is_some()));
    if let Some(landing) = &state.landing {
        ids.extend(landing.workers.iter().chain(&landing.revert));
    }
    if let Some(goal) = &state.goal {
        ids.extend(goal.members().map(|member| &member.ticket).chain(&goal.spenders));
    }
    ids.into_iter().cloned().collect()
}

fn landed_at(ticket: &Ticket) -> Option<&CommitId> {
    ticket.state.landing.as_ref()?.landed_at()
}

/// The earlier Ticket through which this one belongs to a result, and what it is to that Ticket.
fn parent<'a>(tickets: &'a Tickets, ticket: &Ticket) -> Option<(&'a Ticket, Role)> {
    let state = &ticket.state;
    let helped = state.resolves.as_ref().or(state.reverts.as_ref().map(|reverts| &reverts.ticket));
    if let Some(id) = helped {
        return Some((tickets.get(id)?, Role::Helper));
    }
    if let Some(revises) = &state.revises {
        return Some((tickets.get(&revises.ticket)?, Role::Attempt));
    }
    if let Some(part) = &state.part_of {
        return Some((tickets.get(&part.goal)?, if goal::is_step(ticket) { Role::Helper } else { Role::Part }));
    }
    // Work that is done again after a revert, or after its result has gone on without it, makes a result of its own.
    let is_unfinished =
        |old: &&Ticket| !result::has_landed(old) && old.state.revises.is_none() && old.state.resolves.is_none();
    let reopened = ticket.reopened_from.as_ref().and_then(|id| tickets.get(id)).filter(is_unfinished);
    // Earlier versions did not link the revisions of a result, but landed them in one commit.
    let has_landed_along = |old: &&Ticket| landed_at(old).is_some() && landed_at(old) == landed_at(ticket);
    let continued = state.continues.as_ref().and_then(|id| tickets.get(id)).filter(has_landed_along);
    Some((reopened.or(continued)?, Role::Attempt))
}

pub fn all(tickets: &Tickets) -> Vec<Family<'_>> {
    let mut families = BTreeMap::new();
    for ticket in tickets.values() {
        let mut member = Member { ticket, role: Role::Attempt, retries: 0 };
        let mut first = ticket;
        while let Some((earlier, role)) = parent(tickets, first) {
            member.role = member.role.max(role);
            member.retries += u32::from(role == Role::Attempt);
            first = earlier;
        }
        families.entry(&first.id).or_insert_with(|| Family { first, members: Vec::new() }).members.push(member);
    }
    families.into_values().collect()
}

impl<'a> Family<'a> {
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Member<'a>> {
        self.members.iter().filter(move |member| member.role == role)
    }
}
