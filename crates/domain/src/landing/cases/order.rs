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
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::landing::{order, queue};
use crate::projects::project;
use crate::ticket::{holds, repeats, view};

impl Concierge {
    /// Puts a result into its project's merge queue. An open Ticket's goes there when it is done.
    pub async fn land(&self, caller: &Caller, id: &TicketId) -> Result<Controlled, Error> {
        let through = self.for_operator(caller, &why::to_land()).await?;
        self.decide_on(id, |draft, ticket, worker| Ok(order::land(draft, ticket, worker, through.as_ref())?)).await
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

    async fn for_operator(&self, caller: &Caller, to: &Why) -> Result<Option<RouterId>, Error> {
        let through = self.as_router(caller).await?;
        holds::require_operator(caller.is_attended(), to)?;
        Ok(through)
    }

    /// The Ticket of a worker for the queue stands for the result that it works on.
    async fn decide_on(
        &self,
        id: &TicketId,
        rule: impl Fn(&mut Draft, &mut Ticket, Option<&mut Ticket>) -> Result<String, Error>,
    ) -> Result<Controlled, Error> {
        retrying(|| async {
            let mut ticket = self.ticket(id).await?;
            if let Some(first) = &ticket.state.resolves {
                ticket = self.ticket(first).await?;
            }
            let (mut worker, mut draft) = (self.resolver_of(&ticket).await?, self.draft());
            let apply = |draft: &mut Draft, ticket: &mut Ticket| rule(draft, ticket, worker.as_mut());
            let message = repeats::once(&mut draft, &mut ticket, self.call.as_deref(), apply)?;
            let message = message.unwrap_or_else(|| "This call was carried out already.".into());
            self.commit(draft).await?;
            Ok(Controlled { message, ticket: Some(view::ticket(&self.settings, &ticket)) })
        })
        .await
    }

    /// By project. One with nothing to land is left out.
    pub async fn merge_queues(&self) -> Result<Vec<MergeQueue>, Error> {
        let mut queues = BTreeMap::<_, MergeQueue>::new();
        for state in [LandingState::Landing, LandingState::Waiting] {
            let mut tickets = self.store().tickets(TicketQuery::Landing(state), u32::MAX).await?;
            queue::sort(&mut tickets);
            for ticket in &tickets {
                let project = project::name(ticket).unwrap_or_default();
                let fresh = || MergeQueue { project: project.into(), ..MergeQueue::default() };
                let MergeQueue { landing, waiting, .. } = queues.entry(project.to_lowercase()).or_insert_with(fresh);
                if state == LandingState::Landing { landing } else { waiting }.extend(view::result_line(ticket));
            }
        }
        Ok(queues.into_values().collect())
    }
}
