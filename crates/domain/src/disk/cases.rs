//! Looking at the disk, and releasing the Tickets that waited for it.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::installation::Alert;
use concierge_ports::records::ticket::Hold;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::TicketQuery;

use crate::change::draft::Draft;
use crate::concierge::Concierge;
use crate::disk::shortage::{self, Shortage};
use crate::ticket::holds;

/// Nothing tells us when space is freed.
const RECHECK_INTERVAL: Duration = Duration::from_secs(5);

impl Concierge {
    pub(crate) async fn disk_shortage(&self) -> Option<Shortage> {
        Shortage::of(self.ports.workspace.disk_space().await)
    }

    pub(crate) async fn check_disk(&self, draft: &mut Draft<'_>) {
        match self.disk_shortage().await {
            Some(shortage) => shortage.raise(draft),
            None => draft.write(Write::ClearAlert(shortage::alert_id(&self.settings.host))),
        }
    }

    /// The stored alerts, with the disk as it is now. A full one could not have stored its own alert.
    pub(crate) async fn alerts_with_disk(&self) -> Result<Vec<Alert>, Error> {
        let (mut alerts, host) = (self.store().alerts().await?, &self.settings.host);
        if let Some(shortage) = self.disk_shortage().await {
            let (id, raised_at) = (shortage::alert_id(host), self.ports.clock.now());
            alerts.retain(|alert| alert.id != id);
            alerts.push(Alert { id, why: shortage::DISK.into(), detail: shortage.describe(host), raised_at });
        }
        Ok(alerts)
    }

    /// Releases the Tickets that waited for disk space, if there is enough now. Otherwise it returns when to check
    /// again.
    pub(crate) async fn end_disk_waits(&self) -> Result<Option<Timestamp>, Error> {
        let mut held = self.store().tickets(TicketQuery::Holding(Hold::Disk), u32::MAX).await?;
        // A host without the project could not have held the Ticket, and its free space is of no use to it.
        let has_project =
            |it: &Checkout| self.settings.projects.keys().any(|name| name.eq_ignore_ascii_case(&it.project));
        held.retain(|ticket| !self.is_elsewhere(ticket) && ticket.state.checkout.as_ref().is_none_or(has_project));
        if held.is_empty() {
            return Ok(None);
        }
        let mut draft = self.draft();
        if self.disk_shortage().await.is_some() {
            return Ok(Some(draft.now + RECHECK_INTERVAL));
        }
        for ticket in &mut held {
            holds::lift(&mut draft, ticket, Hold::Disk);
        }
        draft.write(Write::ClearAlert(shortage::alert_id(&self.settings.host)));
        self.commit(draft).await.map(|()| None)
    }
}
