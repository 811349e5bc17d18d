//! Keeping this host's lease, and what follows from the leases of all.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::host::Host;
use concierge_ports::records::time::Timestamp;

use crate::concierge::{Concierge, retrying};
use crate::hosts::lease;

/// How things stand after a renewal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeaseTerm {
    /// When to call again.
    pub next_in: Duration,
    /// If no renewal succeeds for this long, another host may take our Tickets, so our workers must stop. Unset while
    /// there is no other.
    pub safe_for: Option<Duration>,
}

impl Concierge {
    /// Renews the lease, and evicts dead hosts. Call it before `recover`, and then each time `next_in` has passed.
    pub async fn keep_lease(&self) -> Result<LeaseTerm, Error> {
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
        Ok(LeaseTerm { next_in: next.since(now), safe_for: (!is_alone).then(|| own.state.expires_at.since(now)) })
    }

    async fn renew(&self) -> Result<(Host, Vec<Host>, Timestamp), Error> {
        let id = &self.settings.host;
        let (own, others): (Vec<_>, Vec<_>) = self.store().hosts().await?.into_iter().partition(|host| host.id == *id);
        let mut own = own.into_iter().next().unwrap_or_else(|| Host { id: id.clone(), ..Host::default() });
        // The projects are read after the row, so a change in between fails this renewal and is not undone by it.
        self.refresh_projects().await?;
        let now = self.database_time().await?;
        let mut draft = self.draft();
        if lease::is_due(&self.settings, &own, now) {
            lease::renew(&mut draft, &mut own, now)?;
        }
        self.commit(draft).await.map(|()| (own, others, now))
    }
}
