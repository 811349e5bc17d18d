//! A Ticket's title, for where it leaves this machine.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;

use crate::concierge::Concierge;
use crate::text::screen::Screen;

impl Concierge {
    /// As `for_outside`. A title is cut from its request, in which a worker may need a secret whole.
    pub(crate) async fn title_for_outside(&self, screen: &Screen, id: &TicketId, title: &str) -> Result<String, Error> {
        let title = match self.store().ticket(id).await?.filter(|_| title.ends_with('…')) {
            Some(ticket) => screen.without_cut_secret(title, &self.request_of(&ticket).await?),
            None => title.into(),
        };
        self.for_outside(screen, Some(id), &title).await
    }
}
