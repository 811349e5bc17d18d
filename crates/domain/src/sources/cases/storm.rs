//! Releasing the Tickets that wait for their Source's hourly limit.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::TicketQuery;

use crate::change::draft::Draft;
use crate::concierge::Concierge;
use crate::concierge::agenda::Agenda;
use crate::sources::storm::{self, Quota, Usage};

impl Concierge {
    async fn hourly_usage(&self, source: &Source) -> Result<Usage, Error> {
        let stored = self.store().remembered(&storm::key(source)).await?;
        Ok(stored.and_then(|usage| serde_json::from_str(&usage).ok()).unwrap_or_default())
    }

    pub(super) async fn quota<'a>(&self, source: &'a Source) -> Result<Quota<'a>, Error> {
        // The guard is read first, so that a change between the two reads fails the commit.
        let guard = self.store().followers(&storm::key(source).into()).await?.thread;
        Ok(Quota { source, usage: self.hourly_usage(source).await?, guard })
    }

    async fn held_by_hourly_limit(&self, source: &Source) -> Result<Vec<Ticket>, Error> {
        let mut held = self.store().tickets(TicketQuery::Holding(Hold::HourlyLimit), u32::MAX).await?;
        held.retain(|ticket| ticket.source_origin.as_deref() == Some(source.id.as_str()));
        Ok(held)
    }

    pub(crate) async fn release_hourly_holds(&self) -> Result<Agenda, Error> {
        let (mut agenda, mut draft) = (Agenda::default(), self.draft());
        for source in self.store().sources().await?.iter().filter(|source| source.enabled) {
            if !self.hourly_usage(source).await?.has_waiting {
                continue;
            }
            let mut quota = self.quota(source).await?;
            // This runs after every commit, so the held Tickets are read only when one of them can be released.
            let must_wait = quota.room(draft.now) == 0
                && !self.store().tickets(TicketQuery::Holding(Hold::HourlyLimit), 1).await?.is_empty();
            if must_wait {
                agenda.no_later_than(quota.next_release());
            } else {
                draft.write(Write::CheckSource { id: source.id.clone(), revision: source.revision });
                quota.release(&mut draft, &mut self.held_by_hourly_limit(source).await?);
            }
        }
        self.commit(draft).await.map(|()| agenda)
    }

    /// Cancels the Tickets that wait for the Source's hourly limit, and returns how many there were.
    pub(super) async fn cancel_waiting(&self, draft: &mut Draft<'_>, source: &Source) -> Result<usize, Error> {
        let quota = self.quota(source).await?;
        if source.hourly_limit().is_none() && !quota.usage.has_waiting {
            return Ok(0);
        }
        let mut waiting = self.held_by_hourly_limit(source).await?;
        quota.cancel(draft, &mut waiting);
        Ok(waiting.len())
    }
}
