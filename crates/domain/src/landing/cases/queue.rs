//! Keeping the merge queues going.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::traits::TicketQuery;

use crate::concierge::agenda::Agenda;
use crate::concierge::{Concierge, retrying};
use crate::landing::{queue, record, resolver};

impl Concierge {
    pub(crate) async fn run_merge_queues(&self) -> Result<Agenda, Error> {
        retrying(|| self.follow_revisers()).await?;
        let next = retrying(|| self.give_turns()).await?;
        let mut agenda = self.due_look_at_bases().await?;
        agenda.no_later_than(next);
        let reverts = self.due_look_for_reverts().await?;
        agenda.jobs.extend(reverts.jobs);
        agenda.no_later_than(reverts.next);
        Ok(agenda)
    }

    async fn give_turns(&self) -> Result<Option<Timestamp>, Error> {
        let mut queued = self.store().tickets(TicketQuery::Landing(LandingState::Landing), u32::MAX).await?;
        if queued.is_empty() {
            return Ok(None);
        }
        let is_paused = self.store().installation().await?.state.paused_at.is_some();
        let (hosts, mut draft) = (self.store().hosts().await?, self.draft());
        for ticket in &mut queued {
            if let Some(worker) = self.resolver_of(ticket).await? {
                resolver::follow(&mut draft, ticket, &worker);
            }
            self.keep_order(&mut draft, ticket).await?;
            if record::is_in(ticket, LandingState::Landing) {
                queue::pass_over_lost_host(&mut draft, &hosts, ticket);
            }
        }
        queue::dissolve_batches(&mut draft, &mut queued);
        queued.retain(|ticket| record::is_in(ticket, LandingState::Landing) && !is_paused);
        queue::sort(&mut queued);
        let next = queue::give_turns(&mut draft, &hosts, &mut queued);
        self.commit(draft).await.map(|()| next)
    }
}
