//! Finding out what the merge queues are doing.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::landing::{Entry, LandingState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};

use crate::concierge::Concierge;
use crate::landing::activity::{self, Activities, Activity};
use crate::landing::{queue, record};

impl Concierge {
    /// Covers every queued result if any of the `shown` Tickets is queued. Otherwise it reads nothing.
    pub(crate) async fn queue_activities(&self, shown: &[Ticket]) -> Result<Activities, Error> {
        let mut activities = Activities::default();
        if !shown.iter().any(|ticket| record::is_in(ticket, LandingState::Landing)) {
            return Ok(activities);
        }
        let mut queued = self.store().tickets(TicketQuery::Landing(LandingState::Landing), u32::MAX).await?;
        // A result that has left the queue since the caller read it is still shown as queued, so it needs a reason.
        let left = shown.iter().filter(|ticket| record::is_in(ticket, LandingState::Landing));
        let left: Vec<_> = left.filter(|ticket| queued.iter().all(|each| each.id != ticket.id)).cloned().collect();
        queued.extend(left);
        queue::sort(&mut queued);
        let is_paused = self.store().installation().await?.state.paused_at.is_some();
        let hosts = self.store().hosts().await?;
        let queues: Vec<_> = queued.chunk_by(queue::is_same_queue).collect();
        for queue in queues {
            for (index, ticket) in queue.iter().enumerate() {
                let Some((landing, entry)) = ticket.state.landing.as_deref().zip(record::entry(ticket)) else {
                    continue;
                };
                let worker = self.resolver_of(ticket).await?;
                let host = &landing.offer.host;
                let is_host_down = hosts.iter().any(|each| each.id == *host && each.state.is_dead);
                let step = match &worker {
                    Some(worker) => Some(activity::with_worker(worker)),
                    None if landing.has_turn() => {
                        let has_begun = self.has_check_begun(ticket, entry).await;
                        Some(activity::in_turn(ticket, entry, queue, has_begun))
                    }
                    None if is_paused => Some(why::queue_is_paused()),
                    None if is_host_down && !record::has_pull_request(ticket) => Some(why::queue_waits_for_host(host)),
                    None => None,
                };
                let mut reasons: Vec<_> = step.into_iter().chain(entry.why.clone()).collect();
                reasons.dedup();
                let why =
                    Why::join(&reasons, why::two_sentences).unwrap_or_else(|| activity::before_turn(queue, index));
                let has_lost_worker = worker.is_some_and(|worker| !worker.is_open());
                activities.0.insert(ticket.id.clone(), Activity { place: index + 1, why, has_lost_worker });
            }
        }
        Ok(activities)
    }

    /// A check has a log once it has a check tree. Another host's log cannot be seen, so its check counts as begun.
    async fn has_check_begun(&self, ticket: &Ticket, entry: &Entry) -> bool {
        let Some(check) = &entry.checking else { return false };
        let is_elsewhere = ticket.state.landing.as_ref().is_some_and(|it| it.offer.host != self.settings.host);
        is_elsewhere || !matches!(self.ports.checks.check_log(&check.ticket, &check.commit, 1).await, Ok(None))
    }
}
