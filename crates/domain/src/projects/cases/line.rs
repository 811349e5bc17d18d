//! Finding the Tickets of one result. Its record is with the Ticket that has made the newest revision.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::ResultState;
use concierge_ports::records::life::Status;
use concierge_ports::records::ticket::Ticket;

use crate::change::result;
use crate::concierge::Concierge;

impl Concierge {
    /// The Ticket that has the record of the result on which this one has worked. That is itself if there is no other.
    pub(crate) async fn holder_of(&self, mut ticket: Ticket) -> Result<Ticket, Error> {
        loop {
            let state = &ticket.state;
            ticket = match (&state.resolves, state.landing.as_ref().map(|landing| &landing.state), &state.revises) {
                (Some(first), ..) => self.ticket(first).await?,
                (None, Some(ResultState::Revised(by)), _) => self.ticket(by).await?,
                // The merge queue's duty may not have seen yet that the revision is done.
                (None, Some(ResultState::BeingRevised(_)), _) => match self.reviser_of(&ticket).await? {
                    Some(reviser) if reviser.state.landing.is_some() => reviser,
                    _ => return Ok(ticket),
                },
                (None, None, Some(revises)) if !ticket.is_open() => self.ticket(&revises.ticket).await?,
                _ => return Ok(ticket),
            };
        }
    }

    /// The Ticket that was asked for the next revision, while the result is waiting for that.
    pub(crate) async fn reviser_of(&self, holder: &Ticket) -> Result<Option<Ticket>, Error> {
        match holder.state.landing.as_ref().map(|landing| &landing.state) {
            Some(ResultState::BeingRevised(by)) => self.ticket(by).await.map(Some),
            _ => Ok(None),
        }
    }

    /// The results that have to land before this Ticket's can, each as the Ticket that has its record.
    pub(crate) async fn prerequisites(&self, ticket: &Ticket) -> Result<Vec<Ticket>, Error> {
        let mut holders: Vec<Ticket> = Vec::new();
        for earlier in ticket.state.checkout.iter().flat_map(|checkout| &checkout.builds_on) {
            let holder = self.holder_of(self.ticket(&earlier.ticket).await?).await?;
            let is_settled = result::has_landed(&holder) || result::is_undone(&holder);
            if !is_settled && holder.id != ticket.id && holders.iter().all(|known| known.id != holder.id) {
                holders.push(holder);
            }
        }
        Ok(holders)
    }

    /// The Ticket whose commit is on offer.
    pub(crate) async fn author_of(&self, ticket: &Ticket) -> Result<Ticket, Error> {
        match ticket.state.landing.as_ref().map(|landing| &landing.offer.ticket).filter(|id| **id != ticket.id) {
            Some(id) => self.ticket(id).await,
            None => Ok(ticket.clone()),
        }
    }

    /// The Ticket that stands for this one's work now, after any reopening and any revision.
    pub(crate) async fn latest_attempt(&self, id: &TicketId) -> Result<Ticket, Error> {
        let mut latest = self.ticket(id).await?;
        loop {
            if latest.status() == Status::Done {
                latest = self.holder_of(latest).await?;
            }
            match &latest.state.reopened_as {
                Some(successor) => latest = self.ticket(successor).await?,
                None => return Ok(latest),
            }
        }
    }
}
