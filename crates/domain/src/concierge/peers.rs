//! The hosts that share the store, as this one sees them.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::{HostLine, Slots};
use concierge_ports::records::host::{Host, ProjectNames};
use concierge_ports::records::ids::HostId;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why;

use crate::concierge::Concierge;
use crate::text;

/// The living host that joined first. It polls, assesses and posts for all. This follows from the rows alone, so all
/// hosts agree on it.
pub fn leader(hosts: &[Host]) -> Option<&HostId> {
    hosts.iter().filter(|host| !host.state.is_dead).min_by_key(|host| host.state.joined_at).map(|host| &host.id)
}

/// Whether no other host is alive to take a Ticket.
pub fn is_alone(settings: &Settings, hosts: &[Host]) -> bool {
    hosts.iter().all(|host| host.id == settings.host || host.state.is_dead)
}

pub fn own_projects(settings: &Settings) -> ProjectNames {
    settings.projects.iter().map(|(name, project)| (name.clone(), project.github.clone())).collect()
}

/// The projects of every host. A dead host counts, since Tickets on its projects can only wait for it.
pub fn all_projects(settings: &Settings, hosts: &[Host]) -> ProjectNames {
    let others = hosts.iter().filter(|host| host.id != settings.host).flat_map(|host| host.state.projects.clone());
    others.chain(own_projects(settings)).collect()
}

impl Concierge {
    pub(crate) async fn database_time(&self) -> Result<Timestamp, Error> {
        match &self.ports.database_clock {
            Some(clock) => Ok(clock.now().await?),
            None => Ok(self.ports.clock.now()),
        }
    }

    /// Whether this host does what only one may: polling, assessing and posting.
    pub(crate) async fn leads(&self) -> Result<bool, Error> {
        Ok(leader(&self.store().hosts().await?).is_none_or(|leader| *leader == self.settings.host))
    }

    /// The hosts that have lost their lease and may still come back.
    pub(crate) async fn hosts_away(&self) -> Result<BTreeSet<HostId>, Error> {
        let hosts = self.store().hosts().await?.into_iter();
        Ok(hosts.filter(|host| host.state.is_dead && !host.state.is_forgotten).map(|host| host.id).collect())
    }

    pub(crate) async fn projects(&self) -> Result<ProjectNames, Error> {
        self.refresh_projects().await?;
        Ok(all_projects(&self.settings, &self.store().hosts().await?))
    }

    /// Fails if no host has that project. Call it only when a search found nothing, since old Tickets may be on a
    /// project that has left the config.
    pub(crate) async fn require_known_project(&self, name: Option<&String>) -> Result<(), Error> {
        let Some(name) = name else { return Ok(()) };
        let known: Vec<_> = self.projects().await?.into_keys().collect();
        if known.contains(name) {
            return Ok(());
        }
        let name = format!("{:?}", text::clip(name, 80));
        Err(Error::Invalid(why::project_not_among(name, format!("{known:?}"))))
    }

    pub(crate) fn is_elsewhere(&self, ticket: &Ticket) -> bool {
        ticket.host.as_ref().is_some_and(|host| *host != self.settings.host)
    }

    pub(crate) fn directory_of(&self, ticket: &Ticket) -> String {
        match ticket.host.as_ref().zip(ticket.state.directory.as_ref()) {
            Some((host, directory)) if self.is_elsewhere(ticket) => format!("{directory} (on host {host})"),
            _ => self.ports.workspace.directory(&ticket.id),
        }
    }

    pub async fn hosts(&self) -> Result<Vec<HostLine>, Error> {
        let hosts = self.store().hosts().await?;
        let now = self.database_time().await?;
        let mut lines = Vec::new();
        for Host { id, state, .. } in hosts.iter().filter(|host| !host.state.is_forgotten) {
            let tickets = self.store().slots(id).await?;
            lines.push(HostLine {
                id: id.clone(),
                alive: !state.is_dead && now < state.expires_at,
                leads: leader(&hosts) == Some(id),
                slots: Slots { used: u32::try_from(tickets.len()).unwrap_or(u32::MAX), limit: state.concurrency },
                tickets,
                projects: state.projects.keys().cloned().collect(),
                seen_at: state.renewed_at,
            });
        }
        Ok(lines)
    }
}
