//! `superagent_send` and `concierge ticket grant`.

use concierge_ports::{Caller, Error, Permission, Sent, TicketId, TicketView};

use super::Concierge;
use crate::rules::follow_up;
use crate::{limits, view};

impl Concierge {
    pub(super) async fn send_follow_up(&self, caller: &Caller, id: &TicketId, text: &str) -> Result<Sent, Error> {
        self.as_router(caller).await?;
        limits::required_text("text", text)?;
        let (ticket, delivery) =
            self.change_ticket(id, |draft, ticket| follow_up::send(draft, ticket, text, caller.is_attended())).await?;
        Ok(Sent { delivery, ticket: view::ticket(&ticket), slots: self.slots().await?.free() })
    }

    /// Deliberately not on the `Desk`, so that no tool can reach it.
    pub async fn grant(&self, id: &TicketId, permission: Permission) -> Result<TicketView, Error> {
        let (ticket, ()) = self.change_ticket(id, |draft, ticket| follow_up::grant(draft, ticket, permission)).await?;
        Ok(view::ticket(&ticket))
    }
}
