//! Keeping this host's lease, and what follows from the leases of all.

use std::time::Duration;

use concierge_ports::{Error, Host, HostLine, ProjectNames, Slots, Ticket, Timestamp};

use super::{Concierge, retrying};
use crate::rules::lease;

/// How things stand after a renewal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tenure {
    /// When to call again.
    pub next_in: Duration,
    /// If no renewal succeeds for this long, another host may take our Tickets, so our workers must stop. Unset while
    /// there is no other.
    pub safe_for: Option<Duration>,
}

impl Concierge {
    pub(super) async fn database_time(&self) -> Result<Timestamp, Error> {
        match &self.ports.database_clock {
            Some(clock) => Ok(clock.now().await?),
            None => Ok(self.ports.clock.now()),
        }
    }

    /// Call it before `recover`, and from then on when it says.
    pub async fn keep_lease(&self) -> Result<Tenure, Error> {
        let (own, others, now) = retrying(|| self.renew()).await?;
        let mut next = own.state.renewed_at + self.settings.lease / lease::RENEWALS_PER_LEASE;
        for other in &others {
            match lease::may_evict_at(&self.settings, &own, other) {
                at if at > now => next = next.min(at),
                // Our own lease stands whatever becomes of this, and the next renewal tries again.
                _ => match self.evict(other.clone()).await {
                    Ok(true) => next = now,
                    Ok(false) => {}
                    Err(error) => {
                        let mut draft = self.draft();
                        lease::eviction_failed(&mut draft, &other.id, &error);
                        self.commit(draft).await?;
                    }
                },
            }
        }
        let is_alone = others.iter().all(|other| other.state.is_dead);
        Ok(Tenure { next_in: next.since(now), safe_for: (!is_alone).then(|| own.state.expires_at.since(now)) })
    }

    async fn renew(&self) -> Result<(Host, Vec<Host>, Timestamp), Error> {
        let id = &self.settings.host;
        let (own, others): (Vec<_>, Vec<_>) = self.store().hosts().await?.into_iter().partition(|host| host.id == *id);
        let mut own = own.into_iter().next().unwrap_or_else(|| Host { id: id.clone(), ..Host::default() });
        let (now, mut draft) = (self.database_time().await?, self.draft());
        if lease::is_due(&self.settings, &own, now) {
            lease::renew(&mut draft, &mut own, now)?;
        }
        self.commit(draft).await.map(|()| (own, others, now))
    }

    /// Whether this host does what only one may: polling, assessing and posting.
    pub(super) async fn leads(&self) -> Result<bool, Error> {
        Ok(lease::leader(&self.store().hosts().await?).is_none_or(|leader| *leader == self.settings.host))
    }

    pub(super) async fn projects(&self) -> Result<ProjectNames, Error> {
        Ok(lease::all_projects(&self.settings, &self.store().hosts().await?))
    }

    pub(super) fn is_elsewhere(&self, ticket: &Ticket) -> bool {
        ticket.host.as_ref().is_some_and(|host| *host != self.settings.host)
    }

    pub(super) fn directory_of(&self, ticket: &Ticket) -> String {
        match ticket.host.as_ref().zip(ticket.state.directory.as_ref()) {
            Some((host, directory)) if self.is_elsewhere(ticket) => format!("{directory} (on host {host})"),
            _ => self.ports.workspace.directory(&ticket.id),
        }
    }

    pub async fn hosts(&self) -> Result<Vec<HostLine>, Error> {
        let (hosts, now) = (self.store().hosts().await?, self.database_time().await?);
        let mut lines = Vec::new();
        for Host { id, state, .. } in hosts.iter().filter(|host| !host.state.is_forgotten) {
            let tickets = self.store().slots(id).await?;
            lines.push(HostLine {
                id: id.clone(),
                alive: !state.is_dead && now < state.expires_at,
                leads: lease::leader(&hosts) == Some(id),
                slots: Slots { used: u32::try_from(tickets.len()).unwrap_or(u32::MAX), limit: state.concurrency },
                tickets,
                projects: state.projects.keys().cloned().collect(),
                seen_at: state.renewed_at,
            });
        }
        Ok(lines)
    }
}
