//! Which results a queued one has to let go first.

use std::collections::BTreeSet;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::{Behind, Entry, LandPolicy, LandingState, ResultState};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::concierge::Concierge;
use crate::landing::{queue, record, resolver};
use crate::projects::{offer, project};

/// A result that is being brought up to date, and the files in which it has conflicted.
pub type Contest = (TicketId, BTreeSet<String>);

pub enum Precedence {
    Free,
    Behind(Behind),
    /// It builds on a result that was discarded or reverted, as this says.
    OnUnwanted(Why),
    /// It reverts a result that is off the base already. Landing it could undo the same work done again.
    Needless(Why),
    /// It was queued only for the sake of this result, which is no longer on its way.
    Unwanted(TicketId),
}

impl Concierge {
    /// How a queued result stands to the results that it builds on, and to the one that brings it along.
    pub(super) async fn precedence(&self, ticket: &Ticket) -> Result<Precedence, Error> {
        if let Some(reverts) = &ticket.state.reverts
            && record::is_in(&self.ticket(&reverts.ticket).await?, LandingState::Reverted)
        {
            return Ok(Precedence::Needless(why::revert_has_nothing_left(&reverts.ticket)));
        }
        let mut dependent = None;
        let mut brought_by = record::entry(ticket).and_then(|entry| entry.brought_by.clone());
        while let Some(id) = brought_by {
            let later = self.ticket(&id).await?;
            if later.is_open() && later.state.lands_when_done {
                // A Ticket that has not started may be waiting for this very result to land.
                dependent = (!later.has(Hold::Dependency)).then_some(Behind::Dependent(id));
            } else if !record::is_in(&later, LandingState::Landing) {
                return Ok(Precedence::Unwanted(id));
            }
            brought_by = record::entry(&later).and_then(|entry| entry.brought_by.clone());
        }
        let earlier = self.prerequisites(ticket).await?;
        if let Some(discarded) = earlier.iter().find(|each| record::is_in(each, LandingState::Discarded)) {
            return Ok(Precedence::OnUnwanted(why::brings_discarded(&discarded.id)));
        }
        if let Some(reverted) = self.reverted_prerequisite(ticket).await? {
            return Ok(Precedence::OnUnwanted(why::builds_on_reverted(reverted)));
        }
        let behind = dependent.or(earlier.first().map(|first| Behind::Result(first.id.clone())));
        Ok(behind.map_or(Precedence::Free, Precedence::Behind))
    }

    /// A reverted result that this one builds on. A `land` after the revert overrules that.
    async fn reverted_prerequisite(&self, ticket: &Ticket) -> Result<Option<TicketId>, Error> {
        let ordered_at = ticket
            .state
            .landing
            .as_ref()
            .filter(|own| own.entry().is_some_and(|entry| entry.is_ordered))
            .map(|own| own.since);
        let in_clone =
            ticket.state.checkout.iter().flat_map(|checkout| &checkout.builds_on).map(|earlier| &earlier.ticket);
        for earlier in in_clone.chain(&ticket.state.after) {
            let holder = self.holder_of(self.ticket(earlier).await?).await?;
            if holder
                .state
                .landing
                .as_ref()
                .is_some_and(|it| it.code() == LandingState::Reverted && ordered_at < Some(it.since))
            {
                return Ok(Some(holder.id));
            }
        }
        Ok(None)
    }

    /// Whether `ticket` has to keep out of the files in which `other` has conflicted. That is so while `other` waits for
    /// nothing but its worker and its turn. Of two that have both conflicted, only the later gives way.
    async fn yields_to(&self, ticket: &Ticket, other: &Ticket) -> Result<bool, Error> {
        let has_conflicted = |each: &Ticket| record::entry(each).is_some_and(|entry| !entry.conflicts.files.is_empty());
        let place = |each: &Ticket| (each.state.landing.as_ref().map(|landing| landing.since), each.id.clone());
        let shares_base = queue::is_same_queue(ticket, other) && record::base_name(ticket) == record::base_name(other);
        let Some((landing, entry)) = other.state.landing.as_ref().zip(record::entry(other)) else { return Ok(false) };
        if !shares_base || !has_conflicted(other) || has_conflicted(ticket) && place(ticket) <= place(other) {
            return Ok(false);
        }
        let is_on_its_way = match self.resolver_of(other).await? {
            Some(worker) => resolver::is_at_work(&worker),
            None => entry.delay.is_none() && matches!(entry.behind, None | Some(Behind::Conflict(_))),
        };
        Ok(is_on_its_way && queue::is_alive(&self.settings, &self.store().hosts().await?, &landing.offer.host))
    }

    /// The conflicts that a result has to keep out of, in the queue's order.
    pub(super) async fn contests(&self, ticket: &Ticket) -> Result<Vec<Contest>, Error> {
        let mut queued = self.store().tickets(TicketQuery::Landing(LandingState::Landing), u32::MAX).await?;
        queue::sort(&mut queued);
        let mut contests = Vec::new();
        for other in &queued {
            if other.id != ticket.id && self.yields_to(ticket, other).await? {
                contests.extend(record::entry(other).map(|entry| (other.id.clone(), entry.conflicts.files.clone())));
            }
        }
        Ok(contests)
    }

    /// Brings what a queued result waits for up to date, or takes it out of the queue.
    pub(super) async fn keep_order(&self, draft: &mut Draft<'_>, ticket: &mut Ticket) -> Result<(), Error> {
        let Some(entry) = record::entry(ticket).filter(|entry| !entry.is_moving).cloned() else { return Ok(()) };
        if let Some(part) = self.bring_parts_along(draft, ticket).await? {
            queue::put_behind(draft, ticket, Some(Behind::Result(part)), false);
            return Ok(());
        }
        let behind = match (self.precedence(ticket).await?, entry.behind) {
            (Precedence::OnUnwanted(why), _) => return self.leave_queue(draft, ticket, why, true).await,
            (Precedence::Needless(why), _) => {
                self.leave_queue(draft, ticket, why.clone(), false).await?;
                record::discard(draft, ticket, &why);
                return Ok(());
            }
            (Precedence::Unwanted(id), _) => {
                return self.leave_queue(draft, ticket, why::dependent_left_queue(id), false).await;
            }
            (Precedence::Behind(behind), _) => Some(behind),
            (Precedence::Free, Some(Behind::Conflict(id))) => {
                let first = self.ticket(&id).await?;
                // The first result of a batch is the last to have its outcome recorded.
                (record::is_in_turn(&first) || self.yields_to(ticket, &first).await?).then_some(Behind::Conflict(id))
            }
            (Precedence::Free, _) => None,
        };
        // The operator believes that a result for which they said `land` is on its way, so they hear if it needs another word.
        let is_stuck = match &behind {
            Some(Behind::Result(id)) if entry.is_ordered || ticket.state.lands_when_done => {
                record::is_in(&self.ticket(id).await?, LandingState::Waiting)
            }
            _ => false,
        };
        queue::put_behind(draft, ticket, behind, is_stuck);
        Ok(())
    }

    /// A goal that has entered the queue by itself takes its results in other projects with it, as far as those could
    /// land by themselves. Returns the first that it has queued.
    async fn bring_parts_along(&self, draft: &mut Draft<'_>, whole: &Ticket) -> Result<Option<TicketId>, Error> {
        if whole.state.goal.as_ref().is_none_or(|goal| goal.parts.is_empty()) {
            return Ok(None);
        }
        let mut first = None;
        for mut part in self.prerequisites(whole).await? {
            let Some((landing, checkout)) = part.state.landing.as_ref().zip(part.state.checkout.as_ref()) else {
                continue;
            };
            let is_automatic =
                project::config(&self.settings, checkout).is_some_and(|config| config.land == LandPolicy::Auto);
            if landing.state != (ResultState::Waiting { why: None, is_stuck: false })
                || !is_automatic && !whole.state.lands_when_done
            {
                continue;
            }
            part.state.lands_when_done = whole.state.lands_when_done;
            let objection = offer::objection(&self.settings, &part, checkout);
            if let Some(why) = objection {
                record::give_back(draft, &mut part, &why, true);
                continue;
            }
            draft.log(LogKind::LandingQueued, &part.id, Why::quote(&whole.id));
            record::enter(
                draft,
                &mut part,
                ResultState::Queued(Entry { brought_by: Some(whole.id.clone()), ..Entry::default() }),
            );
            first.get_or_insert(part.id);
        }
        Ok(first)
    }

    async fn leave_queue(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        why: Why,
        is_stuck: bool,
    ) -> Result<(), Error> {
        let mut worker = self.resolver_of(ticket).await?;
        resolver::leave_queue(draft, ticket, worker.as_mut(), &why, is_stuck);
        Ok(())
    }
}
