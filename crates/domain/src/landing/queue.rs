//! Whose turn it is. A project has one queue for all hosts, and one result in it has the turn.

use crate::change::steps;
use concierge_ports::backoff::Backoff;
use concierge_ports::records::host::Host;
use concierge_ports::records::ids::{HostId, TicketId};
use concierge_ports::records::landing::{Behind, Holder, Landing};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::{Action, Effect};
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::landing::record;
use crate::projects::project;

/// Between the turns of a result that cannot land yet.
pub const RETRIES: Backoff = Backoff::seconds(2, 60);

fn queue_of(ticket: &Ticket) -> String {
    project::name(ticket).unwrap_or_default().to_lowercase()
}

/// By project, and then in the order in which they entered. One that is back from a worker has kept its place.
pub fn sort(queued: &mut [Ticket]) {
    queued.sort_by_cached_key(|ticket| (queue_of(ticket), ticket.state.landing.as_ref().map(|landing| landing.since)));
}

pub fn is_alive(settings: &Settings, hosts: &[Host], id: &HostId) -> bool {
    hosts.iter().find(|host| host.id == *id).map_or(*id == settings.host, |host| !host.state.is_dead)
}

/// A local result can land only where it is. Any host that has the project can merge a pull request.
fn host_for<'a>(settings: &Settings, hosts: &'a [Host], ticket: &Ticket, landing: &'a Landing) -> Option<&'a HostId> {
    let has_project = |host: &&Host| project::name(ticket).is_some_and(|name| host.state.projects.contains_key(name));
    let others = hosts.iter().filter(has_project).filter(|_| record::has_pull_request(ticket));
    [&landing.offer.host].into_iter().chain(others.map(|host| &host.id)).find(|id| is_alive(settings, hosts, id))
}

/// A host that has lost its lease holds up no queue.
pub fn pass_over_lost_host(draft: &mut Draft, hosts: &[Host], ticket: &mut Ticket) {
    let Some(landing) = ticket.state.landing.clone() else { return };
    let host = &landing.offer.host;
    if landing.turn_on().is_some_and(|host| !is_alive(draft.settings, hosts, host)) {
        record::end_turn(draft, ticket);
    }
    let is_gone = hosts.iter().find(|each| each.id == *host).is_none_or(|each| each.state.is_forgotten);
    if is_gone && landing.resolver().is_none() && host_for(draft.settings, hosts, ticket, &landing).is_none() {
        record::give_back(draft, ticket, &why::result_host_gone(host), true);
    }
}

/// Gives each project's turn to the first result that can use it, if that is this host's. `queued` is sorted.
/// Returns when to look again.
pub fn give_turns(draft: &mut Draft, hosts: &[Host], queued: &mut [Ticket]) -> Option<Timestamp> {
    let (settings, now, mut deadlines) = (draft.settings, draft.now, Vec::new());
    for queue in queued.chunk_by_mut(|one, other| queue_of(one) == queue_of(other)) {
        if queue.iter().flat_map(|ticket| &ticket.state.landing).any(|landing| landing.turn_on().is_some()) {
            continue;
        }
        for ticket in queue {
            let Some(landing) = ticket.state.landing.as_ref().filter(|own| is_free(own)) else { continue };
            let Some(host) = host_for(settings, hosts, ticket, landing) else { continue };
            // No wait is longer than its backoff, even if the clock has been set back.
            let until = landing.entry().and_then(|entry| entry.delay).map(|delay| delay.until);
            match until.filter(|until| now < *until && *until <= now + RETRIES.longest) {
                Some(until) => deadlines.push(until),
                None if *host == settings.host => {
                    take_turn(draft, ticket);
                    break;
                }
                None => break,
            }
        }
    }
    deadlines.into_iter().min()
}

/// The effect's id is the project's. No two effects have one id, so no two hosts get the turn.
fn take_turn(draft: &mut Draft, ticket: &mut Ticket) {
    let (host, mut turn) = (draft.settings.host.clone(), 0);
    record::edit(draft, ticket, |landing| {
        landing.turns += 1;
        turn = landing.turns;
    });
    record::edit_entry(draft, ticket, |entry| entry.holder = Holder::Host(host.clone()));
    draft.write(Write::Enqueue(Effect {
        id: format!("land:{}", queue_of(ticket)).into(),
        host,
        lane: record::lane(ticket),
        action: Action::Land { ticket: ticket.id.clone(), turn },
        attempts: 0,
        due_at: draft.now,
        last_error: None,
        created_at: draft.now,
    }));
}

pub fn has_turn(ticket: &Ticket, turn: u32) -> bool {
    ticket.state.landing.as_ref().is_some_and(|landing| landing.has_turn() && landing.turns == turn)
}

fn is_free(landing: &Landing) -> bool {
    landing.resolver().is_none() && landing.entry().is_some_and(|entry| entry.behind.is_none())
}

pub fn is_same_queue(one: &Ticket, other: &Ticket) -> bool {
    queue_of(one) == queue_of(other)
}

/// Whether a result can be checked together with others. One that has met an obstacle would hold them up.
pub fn suits_batch(settings: &Settings, ticket: &Ticket) -> bool {
    let is_ready =
        ticket.state.landing.as_ref().is_some_and(|landing| is_free(landing) && landing.offer.host == settings.host);
    is_ready
        && !record::has_pull_request(ticket)
        && record::entry(ticket).is_some_and(|entry| entry.delay.is_none() && !entry.goes_alone)
}

/// Gives a result a share in the turn of the first one.
pub fn join_batch(draft: &mut Draft, ticket: &mut Ticket, first: &TicketId) {
    record::edit(draft, ticket, |landing| landing.turns += 1);
    record::edit_entry(draft, ticket, |entry| entry.holder = Holder::Batch(first.clone()));
}

/// Frees the members of each batch whose first result has lost its turn.
pub fn dissolve_batches(draft: &mut Draft, queued: &mut [Ticket]) {
    let has_turn = |ticket: &&Ticket| ticket.state.landing.as_ref().is_some_and(|landing| landing.turn_on().is_some());
    let firsts: Vec<_> = queued.iter().filter(has_turn).map(|ticket| ticket.id.clone()).collect();
    for ticket in queued {
        if record::entry(ticket)
            .is_some_and(|entry| matches!(&entry.holder, Holder::Batch(first) if !firsts.contains(first)))
        {
            record::end_turn(draft, ticket);
        }
    }
}

/// Says what the result has to let go first, or that it is free again.
pub fn put_behind(draft: &mut Draft, ticket: &mut Ticket, behind: Option<Behind>, is_stuck: bool) {
    if record::entry(ticket)
        .is_none_or(|entry| entry.behind == behind && (behind.is_none() || entry.is_stuck == is_stuck))
    {
        return;
    }
    let why = behind.as_ref().map(|behind| match behind {
        Behind::Result(id) => why::waits_for_result(id),
        Behind::Dependent(id) => why::waits_for_dependent(id),
        Behind::Conflict(id) => why::waits_for_conflict(id),
    });
    if let Some(why) = &why {
        draft.log(LogKind::LandingDelayed, &ticket.id, why);
        if is_stuck {
            record::tell_of_wait(
                draft,
                ticket,
                why,
                "That result waits for their word. Landing this one again brings it along.",
            );
            steps::wake_dependents(draft, ticket);
        }
    }
    record::edit_entry(draft, ticket, |entry| (entry.behind, entry.why, entry.is_stuck) = (behind, why, is_stuck));
}
