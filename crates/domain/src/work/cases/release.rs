//! Checking whether the Tickets that a waiting Ticket comes after are done.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::store::effect::Effect;

use crate::change::outbox;
use crate::concierge::Concierge;
use crate::ticket::goal;
use crate::work::after;

impl Concierge {
    pub(crate) async fn release(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        if !self.is_next(effect).await? {
            return Ok(());
        }
        let mut ticket = self.ticket(id).await?;
        let mut draft = self.draft();
        outbox::settle(&mut draft, effect);
        if ticket.has(Hold::Dependency) {
            let mut earlier: Vec<Ticket> = Vec::new();
            for id in &ticket.state.after {
                let latest = self.latest_attempt(id).await?;
                if earlier.iter().all(|other| other.id != latest.id)
                    && !(goal::is_skipped(&latest) && ticket.state.part_of.is_some())
                {
                    earlier.push(latest);
                }
            }
            after::reevaluate(&mut draft, &mut ticket, &mut earlier);
        }
        self.commit(draft).await
    }
}
