//! `land` and `discard`, and the list of what waits.

use std::collections::BTreeMap;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::Controlled;
use concierge_ports::inbound::views::landing::MergeQueue;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Locale, Why};

use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::landing::{order, queue, resolver, revision};
use crate::projects::{base, project};
use crate::ticket::{holds, repeats, view};

impl Concierge {
    /// Puts the newest revision of a result into its project's merge queue, with the results that it builds on. An open
    /// Ticket's goes there when it is done.
    pub async fn land(&self, caller: &Caller, id: &TicketId, onto: Option<&str>) -> Result<Controlled, Error> {
        let through = self.for_operator(caller, &why::to_land()).await?;
        onto.map(base::validate_name).transpose()?;
        retrying(|| async {
            let mut draft = self.draft();
            let (mut ticket, mut worker) = self.subject_of_order(&mut draft, id).await?;
            if onto.is_some()
                && let Some(earlier) = self.prerequisites(&ticket).await?.first()
            {
                return Err(Error::Invalid(why::onto_builds_on(&earlier.id)));
            }
            let land = |draft: &mut Draft, ticket: &mut Ticket| {
                if let Some(branch) = onto {
                    order::retarget(draft, ticket, worker.as_mut(), branch)?;
                }
                if ticket.id != *id
                    && let Some(message) = order::land_unless_revised(draft, ticket)
                {
                    return Ok(message);
                }
                order::land(draft, ticket, worker.as_mut(), through.as_ref())
            };
            let mut message = repeats::once(&mut draft, &mut ticket, self.call.as_deref(), land)?;
            if let Some(message) = &mut message {
                *message += &self.bring_along(&mut draft, &ticket, through.as_ref()).await?;
            }
            self.answer_order(draft, &ticket, message).await
        })
        .await
    }

    /// Does as `land` does for an open Ticket, in the Change that files it or adds to it.
    pub(crate) async fn land_when_done(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        through: Option<&RouterId>,
    ) -> Result<(), Error> {
        if ticket.state.checkout.is_none() {
            return Err(Error::Invalid(why::landing_needs_project()));
        }
        if order::land_unless_revised(draft, ticket).is_none() {
            order::land(draft, ticket, None, through)?;
        }
        self.bring_along(draft, ticket, through).await.map(drop)
    }

    /// Queues all that the result builds on, however indirectly. Returns what the operator is told of that.
    async fn bring_along(
        &self,
        draft: &mut Draft<'_>,
        ticket: &Ticket,
        through: Option<&RouterId>,
    ) -> Result<String, Error> {
        let mut told = String::new();
        let mut seen = vec![ticket.id.clone()];
        let mut open = vec![ticket.clone()];
        while let Some(later) = open.pop() {
            for mut earlier in self.prerequisites(&later).await? {
                if !seen.contains(&earlier.id) {
                    seen.push(earlier.id.clone());
                    told += &order::bring_along(draft, &mut earlier, &later.id, through);
                    open.push(earlier);
                }
            }
        }
        Ok(told)
    }

    pub async fn discard(&self, caller: &Caller, id: &TicketId, reason: Option<&str>) -> Result<Controlled, Error> {
        let through = self.for_operator(caller, &why::to_discard()).await?;
        self.decide_on(id, |draft, ticket, worker| Ok(order::discard(draft, ticket, worker, through.as_ref(), reason)?))
            .await
    }

    pub(crate) async fn interrupt_landing(&self, id: &TicketId) -> Result<(), Error> {
        let interrupted = self.decide_on(id, |draft, ticket, worker| {
            order::interrupt(draft, ticket, worker);
            Ok(String::new())
        });
        interrupted.await.map(drop)
    }

    pub(crate) async fn for_operator(&self, caller: &Caller, to: &Why) -> Result<Option<RouterId>, Error> {
        let through = self.as_router(caller).await?;
        holds::require_operator(caller.is_attended(), to)?;
        Ok(through)
    }

    /// The Ticket that an order on `id` is about, and any other that works on its result. An order on any Ticket of a
    /// result is about its newest revision, or about the open Ticket that is making the next.
    async fn subject_of_order(&self, draft: &mut Draft<'_>, id: &TicketId) -> Result<(Ticket, Option<Ticket>), Error> {
        let mut holder = self.holder_of(self.ticket(id).await?).await?;
        let worker = match self.reviser_of(&holder).await? {
            Some(reviser) if reviser.is_open() => return Ok((reviser, None)),
            Some(reviser) => {
                revision::follow(draft, &mut holder, &reviser);
                Some(reviser).filter(resolver::is_awaited)
            }
            None => self.resolver_of(&holder).await?,
        };
        Ok((holder, worker))
    }

    /// `message` is unset if the call was a repeat.
    async fn answer_order(
        &self,
        draft: Draft<'_>,
        ticket: &Ticket,
        message: Option<String>,
    ) -> Result<Controlled, Error> {
        self.commit(draft).await?;
        let message = message.unwrap_or_else(|| "This call was carried out already.".into());
        Ok(Controlled { message, ticket: Some(view::ticket(&self.settings, ticket)) })
    }

    async fn decide_on(
        &self,
        id: &TicketId,
        rule: impl Fn(&mut Draft, &mut Ticket, Option<&mut Ticket>) -> Result<String, Error>,
    ) -> Result<Controlled, Error> {
        retrying(|| async {
            let mut draft = self.draft();
            let (mut ticket, mut worker) = self.subject_of_order(&mut draft, id).await?;
            let apply = |draft: &mut Draft, ticket: &mut Ticket| rule(draft, ticket, worker.as_mut());
            let message = repeats::once(&mut draft, &mut ticket, self.call.as_deref(), apply)?;
            self.answer_order(draft, &ticket, message).await
        })
        .await
    }

    /// By project. One with nothing to land is left out.
    pub async fn merge_queues(&self) -> Result<Vec<MergeQueue>, Error> {
        let mut queues = BTreeMap::<_, MergeQueue>::new();
        let redactor = self.redactor(Locale::English).await?;
        for state in [LandingState::Landing, LandingState::Waiting] {
            let mut tickets = self.store().tickets(TicketQuery::Landing(state), u32::MAX).await?;
            queue::sort(&mut tickets);
            let activities = self.queue_activities(&tickets).await?;
            for ticket in &tickets {
                let mut line = view::result_line(ticket);
                activities.show(&redactor, &ticket.id, line.as_mut().map(|line| &mut line.landing));
                let project = project::name(ticket).unwrap_or_default();
                let fresh = || MergeQueue { project: project.into(), ..MergeQueue::default() };
                let MergeQueue { landing, waiting, .. } = queues.entry(project.to_lowercase()).or_insert_with(fresh);
                if state == LandingState::Landing { landing } else { waiting }.extend(line);
            }
        }
        Ok(queues.into_values().collect())
    }
}
