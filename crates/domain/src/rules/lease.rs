//! Hosts and their leases. A host that is alone renews its lease like any other, and nobody ever takes it away.

use concierge_ports::{
    Alert, Error, Hold, Host, HostId, HostState, ProjectNames, Settings, Status, StopManner, Ticket, Timestamp, Write,
    owner_of,
};

use super::{budget, holds, lifecycle, project, worker};
use crate::draft::Draft;

pub const RENEWALS_PER_LEASE: u32 = 4;

fn alert_id(host: &HostId) -> String {
    format!("host-down:{host}")
}

/// The longest-serving host polls, assesses and posts for all. That follows from the rows alone, so all agree on it.
pub fn leader(hosts: &[Host]) -> Option<&HostId> {
    hosts.iter().filter(|host| !host.state.is_dead).min_by_key(|host| host.state.joined_at).map(|host| &host.id)
}

/// A machine that is no host acts as one that is, so that somebody performs the effects that it commits.
pub fn acting_host(own: HostId, hosts: &[Host]) -> HostId {
    hosts.iter().min_by_key(|host| (host.id != own, host.state.is_dead)).map_or(own, |host| host.id.clone())
}

pub fn own_projects(settings: &Settings) -> ProjectNames {
    settings.projects.iter().map(|(name, project)| (name.clone(), project.github.clone())).collect()
}

/// Of every host, also a dead one, since Tickets on its projects can only wait for it.
pub fn all_projects(settings: &Settings, hosts: &[Host]) -> ProjectNames {
    let others = hosts.iter().filter(|host| host.id != settings.host).flat_map(|host| host.state.projects.clone());
    others.chain(own_projects(settings)).collect()
}

pub fn is_due(settings: &Settings, own: &Host, now: Timestamp) -> bool {
    let state = &own.state;
    own.revision == 0
        || state.is_dead
        || !(state.renewed_at..state.renewed_at + settings.lease / RENEWALS_PER_LEASE).contains(&now)
        || (&state.home, state.concurrency, &state.projects)
            != (&settings.home, settings.concurrency, &own_projects(settings))
}

pub fn renew(draft: &mut Draft, own: &mut Host, now: Timestamp) -> Result<(), Error> {
    let (settings, before) = (draft.settings, &own.state);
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
        local_paths: settings.local_paths.clone(),
        concurrency: settings.concurrency,
        projects: own_projects(settings),
    };
    if is_new {
        draft.write(Write::ClearAlert(alert_id(&own.id)));
    }
    save(draft, own);
    Ok(())
}

/// When `own` may declare `other` dead. After the database was away every lease has expired, so each host first gets
/// the time to renew.
pub fn may_evict_at(settings: &Settings, own: &Host, other: &Host) -> Timestamp {
    other.state.expires_at.max(own.state.steady_since + settings.lease / 2)
}

/// Writing the row is the fence: a renewal that comes first fails this Change, and one that comes later sees it.
pub fn declare_dead(draft: &mut Draft, host: &mut Host) {
    if !std::mem::replace(&mut host.state.is_dead, true) {
        let detail = format!(
            "Host {} has lost its lease. Its Tickets restart elsewhere, and its Routers' notices wait for it. \
             If it is gone for good, run `concierge host forget {0}`.",
            host.id
        );
        draft.raise(alert_id(&host.id), "host-down", detail);
    }
    save(draft, host);
}

pub fn eviction_failed(draft: &mut Draft, host: &HostId, error: &Error) {
    let detail = format!("Host {host} has lost its lease, and its Tickets cannot be taken over: {error}");
    draft.raise(alert_id(host), "host-down", detail);
}

/// Its row stays, since Tickets that continue its work and notices for its Routers may yet come.
pub fn forget(draft: &mut Draft, host: &mut Host, alerts: &[Alert], now: Timestamp) -> Result<(), Error> {
    if now < host.state.expires_at {
        let seconds = host.state.expires_at.since(now).as_secs() + 1;
        return Err(Error::Invalid(format!("host {} has its lease. Stop it, and try again in {seconds} s", host.id)));
    }
    let own = alerts.iter().map(|alert| alert.id.clone()).filter(|id| owner_of(id) == Some(host.id.as_str()));
    own.chain([alert_id(&host.id)]).for_each(|id| draft.write(Write::ClearAlert(id)));
    (host.state.is_dead, host.state.is_forgotten) = (true, true);
    host.state.projects.clear();
    save(draft, host);
    Ok(())
}

/// Frees an open Ticket of its dead host. That host finds a stop waiting, should it come back.
pub fn take_away(draft: &mut Draft, ticket: &mut Ticket, dead: &HostId) {
    draft.write(Write::VoidLane { host: dead.clone(), lane: project::publish_lane(ticket) });
    for lane in [project::publish_lane(ticket), worker::lane(&ticket.id)] {
        draft.write(Write::ClearAlert(lifecycle::stuck_alert(dead, &lane)));
    }
    holds::lift(draft, ticket, Hold::Publish);
    if ticket.status == Status::Running {
        lifecycle::requeue(draft, ticket, StopManner::AtOnce);
    } else {
        worker::stop(draft, ticket, StopManner::AtOnce);
    }
    let place = ticket
        .state
        .directory
        .take()
        .map_or("The earlier Ticket's directory".into(), |path| format!("Directory {path}"));
    let note = format!(
        "Host {dead} was lost. {place} stayed there, with every file and commit that was not pushed, and so did its \
         worker's chat. You start without them. Commands with effects outside it may have run already."
    );
    budget::leave_host(ticket, dead);
    draft.log("ticket/host-lost", &ticket.id, &note);
    (ticket.host, ticket.state.left_behind, ticket.state.errors) = (None, Some(note), 0);
    if let Some(checkout) = &mut ticket.state.checkout {
        (checkout.base, checkout.is_set_up, checkout.claim, checkout.result) = (None, false, None, None);
        checkout.from.iter_mut().chain(&mut checkout.beside).for_each(|lineage| lineage.commit = None);
    }
    draft.save(ticket);
}

fn save(draft: &mut Draft, host: &mut Host) {
    host.revision += 1;
    draft.write(Write::PutHost(host.clone()));
}
