//! Hosts and their leases. A host that is alone renews its lease like any other, and nobody ever takes it away.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::host::{Host, HostState, owner_of};
use concierge_ports::records::ids::HostId;
use concierge_ports::records::installation::Alert;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::{outbox, prompts};
use crate::concierge::peers;
use crate::supervision::budget;
use crate::ticket::machine;
use crate::ticket::machine::Event;

pub const RENEWALS_PER_LEASE: u32 = 4;

pub fn alert_id(host: &HostId) -> String {
    format!("host-down:{host}")
}

/// A machine that is no host acts as one that is, so that somebody performs the effects that it commits.
pub fn acting_host(own: HostId, hosts: &[Host]) -> HostId {
    hosts.iter().min_by_key(|host| (host.id != own, host.state.is_dead)).map_or(own, |host| host.id.clone())
}

pub fn is_due(settings: &Settings, own: &Host, now: Timestamp) -> bool {
    let state = &own.state;
    own.revision == 0
        || state.is_dead
        || !(state.renewed_at..state.renewed_at + settings.lease / RENEWALS_PER_LEASE).contains(&now)
        || (&state.home, state.concurrency, &state.projects)
            != (&settings.home, settings.concurrency, &peers::own_projects(settings))
}

pub fn renew(draft: &mut Draft, own: &mut Host, now: Timestamp) -> Result<(), Error> {
    let settings = draft.settings;
    let before = &own.state;
    if !before.home.is_empty() && before.home != settings.home && now < before.expires_at {
        return Err(Error::HostIdTaken { id: own.id.clone(), home: before.home.clone() });
    }
    let is_new = own.revision == 0 || before.is_dead;
    let is_late = is_new || now.since(before.renewed_at) > settings.lease / 2;
    own.state = HostState {
        home: settings.home.clone(),
        renewed_at: now,
        expires_at: now + settings.lease,
        joined_at: if is_new { now } else { before.joined_at },
        steady_since: if is_late { now } else { before.steady_since.min(now) },
        is_dead: false,
        is_forgotten: false,
        local_paths: settings.private_paths(),
        concurrency: settings.concurrency,
        projects: peers::own_projects(settings),
    };
    // The alert is always cleared, since a failed eviction raises it without declaring the host dead.
    draft.write(Write::ClearAlert(alert_id(&own.id)));
    save(draft, own);
    Ok(())
}

/// When `own` may declare `other` dead. After the database was away every lease has expired, so each host first gets
/// the time to renew.
pub fn may_evict_at(settings: &Settings, own: &Host, other: &Host) -> Timestamp {
    other.state.expires_at.max(own.state.steady_since + settings.lease / 2)
}

/// Declares the host dead. Writing its row guards against a race: a renewal that comes first fails this Change, and one
/// that comes later sees it.
pub fn declare_dead(draft: &mut Draft, host: &mut Host) {
    if !std::mem::replace(&mut host.state.is_dead, true) {
        let detail = why::host_down(&host.id);
        draft.raise(alert_id(&host.id), "host-down", detail);
    }
    save(draft, host);
}

pub fn eviction_failed(draft: &mut Draft, host: &HostId, error: &Error) {
    let detail = why::host_not_taken_over(host, error.why());
    draft.raise(alert_id(host), "host-down", detail);
}

/// Forgets a host whose lease has expired. Its row stays, since Tickets that continue its work and notices for its
/// Routers may still come.
pub fn forget(draft: &mut Draft, host: &mut Host, alerts: &[Alert], now: Timestamp) -> Result<(), Error> {
    if now < host.state.expires_at {
        let seconds = host.state.expires_at.since(now).as_secs() + 1;
        return Err(Error::Invalid(why::host_has_lease(&host.id, seconds)));
    }
    let own = alerts.iter().map(|alert| alert.id.clone()).filter(|id| owner_of(id) == Some(host.id.as_str()));
    for id in own.chain([alert_id(&host.id)]) {
        draft.write(Write::ClearAlert(id));
    }
    host.state.is_dead = true;
    host.state.is_forgotten = true;
    host.state.projects.clear();
    save(draft, host);
    Ok(())
}

/// Frees an open Ticket from its dead host. A stop is queued for that host, in case it comes back.
pub fn free_from_dead_host(draft: &mut Draft, ticket: &mut Ticket, dead: &HostId) {
    draft.write(Write::ClearAlert(outbox::stuck_alert(dead, &prompts::lane(&ticket.id))));
    let has_project = ticket.state.checkout.is_some();
    machine::apply(draft, ticket, Event::HostLost { has_project });
    let place = ticket.state.directory.take().map_or_else(why::earlier_directory, why::named_directory);
    let note = why::host_lost(dead, place);
    budget::leave_host(ticket, dead);
    draft.log(LogKind::TicketHostLost, &ticket.id, &note);
    ticket.host = None;
    ticket.state.left_behind = Some(note);
    ticket.state.errors = 0;
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.move_base(None);
        checkout.is_set_up = false;
        checkout.result = None;
        checkout.checks = Default::default();
        checkout.remarks = Default::default();
        checkout.unchecked = None;
        checkout.so_far = None;
        // A goal's steps are only on that host, and the Ticket must not go on as if it had them.
        if checkout.gathered.is_some() && checkout.pull_request.is_none() {
            checkout.gathers = checkout.gathered.take();
            checkout.from = None;
        }
        for lineage in checkout.from.iter_mut().chain(&mut checkout.beside) {
            lineage.commit = None;
        }
    }
    draft.save(ticket);
}

fn save(draft: &mut Draft, host: &mut Host) {
    host.revision += 1;
    draft.write(Write::PutHost(host.clone()));
}
