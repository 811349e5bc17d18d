//! Work that continues a result makes its next revision.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::result;
use crate::concierge::{Concierge, retrying};
use crate::landing::{record, revision};
use crate::projects::lineage;

/// Under this key it is remembered that the results of older formats have been linked.
const LINKED: &str = "results-linked";

impl Concierge {
    /// The Ticket that work which continues `named` has to start from, so that it has the newest revision.
    pub(crate) async fn newest_to_continue(&self, named: Ticket) -> Result<Ticket, Error> {
        let holder = self.holder_of(named.clone()).await?;
        // An attempt at a revision that came to nothing may have commits and reports that are worth building on.
        let is_attempt =
            named.state.landing.is_none() && named.state.revises.as_ref().is_some_and(|it| it.ticket == holder.id);
        Ok(if is_attempt { named } else { holder })
    }

    /// The open Ticket that is revising the result of this closed one.
    pub(crate) async fn open_reviser(&self, named: Ticket) -> Result<Option<Ticket>, Error> {
        Ok(self.reviser_of(&self.holder_of(named).await?).await?.filter(Ticket::is_open))
    }

    /// Has a new Ticket continue the newest revision of a closed one's work.
    pub(crate) async fn continue_from(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        named: Ticket,
    ) -> Result<(), Error> {
        let predecessor = self.newest_to_continue(named).await?;
        self.carry_on(draft, ticket, &predecessor).await?;
        self.link_revision(draft, ticket, predecessor).await
    }

    /// Sends back the result whose commits the Ticket starts from. If that cannot be revised now, the Ticket's own result
    /// lands after it.
    pub(crate) async fn link_revision(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        predecessor: Ticket,
    ) -> Result<(), Error> {
        let starts_there = ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.from.is_some());
        if !starts_there || ticket.state.resolves.is_some() {
            return Ok(());
        }
        let (before, revised) =
            (predecessor.id.clone(), predecessor.state.revises.as_ref().map(|it| it.ticket.clone()));
        let mut holder = match &revised {
            Some(id) if predecessor.state.landing.is_none() => self.holder_of(self.ticket(id).await?).await?,
            _ => self.holder_of(predecessor).await?,
        };
        let Some(landing) = holder.state.landing.as_ref().filter(|landing| !landing.has_landed()) else {
            return Ok(());
        };
        let has_newest = [&holder.id, &landing.offer.ticket].contains(&&before) || revised.as_ref() == Some(&holder.id);
        let reviser = self.reviser_of(&holder).await?;
        let is_taken = reviser.as_ref().is_some_and(|reviser| reviser.is_open() && reviser.id != before);
        if !has_newest || is_taken || record::is_moving(&holder) {
            lineage::build_on(ticket, &holder);
            draft.save(ticket);
            return Ok(());
        }
        let mut worker = reviser.or(self.resolver_of(&holder).await?);
        revision::begin(draft, &mut holder, ticket, worker.as_mut());
        Ok(())
    }

    /// Leaves the result itself out of what its revision comes after, and refuses what would wait for it in turn.
    pub(crate) async fn order_revision(&self, holder: &TicketId, after: &[TicketId]) -> Result<Vec<TicketId>, Error> {
        let mut others = Vec::new();
        for id in after {
            let named = self.holder_of(self.ticket(id).await?).await?;
            if named.id == *holder {
                continue;
            }
            let (mut open, mut seen) = (vec![named], Vec::new());
            while let Some(later) = open.pop() {
                if later.id == *holder {
                    return Err(Error::Invalid(why::revision_after_dependent(id, holder)));
                }
                if !seen.contains(&later.id) && !result::has_landed(&later) {
                    seen.push(later.id.clone());
                    open.extend(self.prerequisites(&later).await?);
                    open.extend(self.reviser_of(&later).await?);
                    // A Ticket that has failed may be reopened, and then waits for the same Tickets again.
                    let awaited = later.state.after.iter().filter(|_| later.status() != Status::Done);
                    for earlier in Vec::from_iter(awaited.chain(&later.state.reopened_as)) {
                        open.push(self.holder_of(self.ticket(earlier).await?).await?);
                    }
                }
            }
            others.push(id.clone());
        }
        Ok(others)
    }

    pub(super) async fn follow_revisers(&self) -> Result<(), Error> {
        let mut draft = self.draft();
        for mut holder in self.store().tickets(TicketQuery::Landing(LandingState::BeingRevised), u32::MAX).await? {
            if let Some(reviser) = self.reviser_of(&holder).await? {
                revision::follow(&mut draft, &mut holder, &reviser);
            }
        }
        self.commit(draft).await
    }

    /// Up to SQLite format 12 and PostgreSQL format 7, each Ticket had a result of its own. This links those that have not
    /// landed, once.
    pub(crate) async fn link_stored_results(&self) -> Result<(), Error> {
        if self.store().remembered(LINKED).await?.is_some() {
            return Ok(());
        }
        let mut tickets = Vec::new();
        for query in [
            TicketQuery::Landing(LandingState::Waiting),
            TicketQuery::Landing(LandingState::Landing),
            TicketQuery::Open,
        ] {
            tickets.extend(self.store().tickets(query, u32::MAX).await?);
        }
        tickets.sort_by_key(|ticket| ticket.created_at);
        for ticket in &tickets {
            retrying(|| self.link_stored(&ticket.id)).await?;
        }
        retrying(|| self.follow_revisers()).await?;
        let mut draft = self.draft();
        draft.remember(LINKED.into(), String::new());
        self.commit(draft).await
    }

    async fn link_stored(&self, id: &TicketId) -> Result<(), Error> {
        let (mut ticket, mut draft) = (self.ticket(id).await?, self.draft());
        let Some(checkout) = ticket.state.checkout.clone().filter(|_| ticket.state.revises.is_none()) else {
            return Ok(());
        };
        let before = ticket.clone();
        match checkout.from.filter(|_| ticket.state.continues.is_some()) {
            Some(from) => {
                let predecessor = self.ticket(&from.ticket).await?;
                let inherited =
                    predecessor.state.checkout.iter().flat_map(|checkout| checkout.builds_on.clone()).collect();
                if let Some(checkout) = &mut ticket.state.checkout {
                    checkout.builds_on = inherited;
                }
                // A result that was discarded is not sent back, so the later one brings it along only on the operator's word.
                if result::landing_state(&predecessor) != Some(LandingState::Discarded) {
                    self.link_revision(&mut draft, &mut ticket, predecessor).await?;
                }
            }
            None if !ticket.has(Hold::Dependency) => {
                for id in before.state.after.iter() {
                    let earlier = self.ticket(id).await?;
                    if earlier.status() == Status::Done {
                        lineage::build_on(&mut ticket, &earlier);
                    }
                }
            }
            None => {}
        }
        if let Some(revises) = ticket.state.revises.clone() {
            record::edit(&mut draft, &mut ticket, |landing| {
                landing.earlier = revises.revisions;
                landing.workers = revises.workers;
            });
        }
        if ticket != before {
            ticket.updated_at = before.updated_at;
            draft.save_quietly(&mut ticket);
        }
        self.commit(draft).await
    }
}
