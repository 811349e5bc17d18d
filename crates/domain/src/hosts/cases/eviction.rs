//! Taking over from hosts that have lost their lease.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::host::Host;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;
use concierge_ports::store::error::StoreError;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::{notice, steps};
use crate::concierge::{Concierge, retrying};
use crate::hosts::lease;
use crate::router::mail;
use crate::text;
use crate::ticket::holds;

/// How many Tickets one Change takes from a dead host.
const AT_ONCE: u32 = 200;

impl Concierge {
    /// Takes a batch of Tickets from a dead host, and returns whether to call it again at once. A dead host can get new
    /// Tickets, since a successor is bound to its predecessor's host.
    pub(crate) async fn evict(&self, mut dead: Host) -> Result<bool, Error> {
        let mut tickets = self.store().tickets(TicketQuery::BoundTo(dead.id.clone()), AT_ONCE).await?;
        let mut draft = self.draft();
        // A host that was off for a week never had the restart at which it would have held these.
        let is_stale = |ticket: &Ticket| holds::is_stale(&self.settings, ticket, draft.now);
        tickets.sort_by_key(is_stale);
        let fresh = tickets.partition_point(|ticket| !is_stale(ticket));
        for ticket in &mut tickets {
            lease::free_from_dead_host(&mut draft, ticket, &dead.id);
        }
        holds::put_stale(&mut draft, &mut tickets[fresh..]);
        // A slot is also held until a stop is confirmed, which a dead host never does.
        for id in self.store().slots(&dead.id).await? {
            let ticket = match tickets.iter().find(|taken| taken.id == id) {
                Some(taken) => Some(taken.clone()),
                None => Some(self.ticket(&id).await?).filter(|ticket| !ticket.is_open()),
            };
            if let Some(ticket) = ticket {
                draft.write(Write::FreeSlot { ticket: id, round: ticket.rounds });
            }
        }
        for effect in self.store().lane_heads(&dead.id).await? {
            if let Action::Release { ticket } = &effect.action {
                draft.write(Write::VoidLane { host: dead.id.clone(), lane: effect.lane.clone() });
                steps::recheck_dependencies(&mut draft, ticket);
            }
            if let Action::FollowGoal { ticket } = &effect.action {
                draft.write(Write::VoidLane { host: dead.id.clone(), lane: effect.lane.clone() });
                draft.follow_goal(ticket);
            }
            // The dead host's effects are kept, so that it stores the real result if it ever comes back.
            if let Action::Stop { ticket, .. } | Action::KeepUnchecked { ticket } | Action::StoreResult { ticket } =
                &effect.action
                && dead.state.is_forgotten
            {
                self.put_result_without(&mut draft, ticket, &dead.id).await?;
            }
        }
        if dead.state.is_forgotten && self.leads().await? {
            self.inherit_mail(&mut draft, &dead.id).await?;
        }
        // An earlier eviction that failed may have raised the alert again.
        if dead.state.is_forgotten && self.store().alert(&lease::alert_id(&dead.id)).await?.is_some() {
            draft.write(Write::ClearAlert(lease::alert_id(&dead.id)));
        }
        if draft.is_empty() && dead.state.is_dead {
            return Ok(false);
        }
        lease::declare_dead(&mut draft, &mut dead);
        match self.commit(draft).await {
            Ok(()) | Err(Error::Store(StoreError::Conflict)) => Ok(true),
            Err(error) => Err(error),
        }
    }

    /// Gives this host's Router the messages for a forgotten host's Routers: first those that were being sent, and then
    /// the waiting notices.
    async fn inherit_mail(&self, draft: &mut Draft<'_>, forgotten: &HostId) -> Result<(), Error> {
        for effect in self.store().lane_heads(forgotten).await? {
            if let Action::Notify { prompt, .. } = effect.action {
                let mut fallback = self.router(&notice::fallback(&self.settings)).await?;
                draft.write(Write::SettleEffect(effect.id));
                mail::post(draft, &mut fallback, prompt.text);
                draft.save_router(&mut fallback);
                return Ok(());
            }
        }
        for id in self.store().routers_with_mail(forgotten).await? {
            let waiting = self.store().waiting_notices(&id, notice::PER_MESSAGE).await?;
            mail::forward(draft, &mut self.router(&id).await?, &waiting);
        }
        Ok(())
    }

    /// Marks a host as forgotten. The living hosts take over its mail and results at their next renewal.
    pub async fn forget_host(&self, id: &HostId) -> Result<(), Error> {
        retrying(|| async {
            let unknown = || Error::Invalid(why::no_such_host(text::clip(id.as_str(), 80)));
            let mut host = self.store().hosts().await?.into_iter().find(|host| host.id == *id).ok_or_else(unknown)?;
            let alerts = self.store().alerts().await?;
            let now = self.database_time().await?;
            let mut draft = self.draft();
            lease::forget(&mut draft, &mut host, &alerts, now)?;
            self.commit(draft).await
        })
        .await
    }
}
