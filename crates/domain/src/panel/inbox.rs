//! What the first screen lists: the Tickets that wait for the operator, and those that have lately finished.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::panel::page::Inbox;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::store::traits::TicketQuery;

use crate::concierge::Concierge;
use crate::panel::{lists, tickets};
use crate::text::redactor::Redactor;

const LISTED: u32 = 50;
const FINISHED_LISTED: usize = 20;

/// A step, or a worker for the merge queue, is no news apart from the work that it serves.
fn is_finished_work(ticket: &Ticket) -> bool {
    let serves_other_work = ticket.state.part_of.is_some() || ticket.state.resolves.is_some();
    ticket.status() == Status::Done && ticket.needs.is_none() && !ticket.test && !serves_other_work
}

fn is_only_paused(ticket: &Ticket) -> bool {
    let follows_goal = ticket.state.part_of.as_ref().is_some_and(|part| part.is_paused_with_goal);
    ticket.has(Hold::Paused) && ticket.needs.is_none() && !follows_goal
}

impl Concierge {
    pub(super) async fn inbox(&self, redactor: &Redactor, is_all_paused: bool) -> Result<Inbox, Error> {
        let store = self.store();
        let waiting = store.tickets(TicketQuery::NeedingAttention, LISTED).await?;
        let paused = store.tickets(TicketQuery::Holding(Hold::Paused), LISTED).await?;
        let closed = store.tickets(TicketQuery::RecentlyClosed, LISTED).await?;
        let row = |ticket| tickets::row(&self.settings, redactor, ticket);
        Ok(Inbox {
            waiting: waiting.iter().map(row).collect(),
            paused: paused.iter().filter(|each| !is_all_paused && is_only_paused(each)).map(row).collect(),
            finished: closed.iter().filter(|each| is_finished_work(each)).take(FINISHED_LISTED).map(row).collect(),
        })
    }

    pub(super) async fn count_waiting(&self) -> Result<u64, Error> {
        let board = self.store().board(lists::census_query()).await?;
        let alerts = self.store().alerts().await?;
        let suggestions = self.list_notes(None).await?.suggestions;
        Ok(lists::needy_in(&board) + (alerts.len() + suggestions.len()) as u64)
    }
}
