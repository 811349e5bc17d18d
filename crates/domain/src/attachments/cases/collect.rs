//! `concierge gc`: the stored attachments that no Ticket needs any more.

use std::collections::BTreeSet;
use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::TicketQuery;

use crate::attachments::content;
use crate::concierge::Concierge;

impl Concierge {
    /// Counts those of at least that age that belong to no Ticket which is open, needs the operator or has ended since.
    /// With `remove`, they are removed.
    pub async fn collect_attachments(&self, age: Duration, remove: bool) -> Result<u64, Error> {
        let now = self.ports.clock.now();
        let mut old = BTreeSet::from_iter(self.store().attached_contents().await?);
        old.retain(|key| content::hour_of(key).is_some_and(|hour| hour <= now - age.max(content::IN_USE)));
        if old.is_empty() {
            return Ok(0);
        }
        // In this order, a Ticket that ends meanwhile is still seen.
        let open = self.store().tickets(TicketQuery::Open, u32::MAX).await?;
        let needy = self.store().tickets(TicketQuery::NeedingAttention, u32::MAX).await?;
        for ticket in open.iter().chain(&needy).chain(&self.ended_after(now - age).await?) {
            for attachment in &ticket.state.attachments {
                old.remove(&attachment.content);
            }
        }
        for key in old.iter().filter(|_| remove) {
            let mut draft = self.draft();
            draft.write(Write::DropParts(key.clone()));
            self.commit(draft).await?;
        }
        Ok(old.len() as u64)
    }

    async fn ended_after(&self, time: Timestamp) -> Result<Vec<Ticket>, Error> {
        let mut limit = 1_000_u32;
        loop {
            let mut latest = self.store().tickets(TicketQuery::RecentlyClosed, limit).await?;
            latest.retain(|ticket| ticket.ended_at() > Some(time));
            if latest.len() < limit as usize {
                return Ok(latest);
            }
            limit = limit.saturating_mul(4);
        }
    }
}
