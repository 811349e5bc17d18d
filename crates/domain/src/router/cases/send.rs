//! `superagent_send` and `concierge ticket grant`.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::{Sent, TicketView};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Permission;

use crate::concierge::Concierge;
use crate::limits;
use crate::router::follow_up;
use crate::ticket::view;

impl Concierge {
    pub(crate) async fn send_follow_up(&self, caller: &Caller, id: &TicketId, text: &str) -> Result<Sent, Error> {
        self.as_router(caller).await?;
        limits::required_text("text", text)?;
        let (ticket, delivery) =
            self.change_ticket(id, |draft, ticket| follow_up::send(draft, ticket, text, caller.is_attended())).await?;
        Ok(Sent { delivery, ticket: view::ticket(&ticket), slots: self.slots().await?.free() })
    }

    /// Deliberately not on the `Tools`, so that no tool can reach it.
    pub async fn grant(&self, id: &TicketId, permission: Permission) -> Result<TicketView, Error> {
        let (ticket, ()) = self.change_ticket(id, |draft, ticket| follow_up::grant(draft, ticket, permission)).await?;
        Ok(view::ticket(&ticket))
    }
}
