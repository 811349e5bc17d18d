//! `superagent_send`, what is typed in a worker's Session, and `concierge ticket grant`.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::{Sent, TicketView};
use concierge_ports::records::attachment::FileSource;
use concierge_ports::records::ids::{MessageId, TicketId};
use concierge_ports::records::ticket::{Permission, Ticket};

use crate::change::draft::Draft;
use crate::concierge::caller::Role;
use crate::concierge::{Concierge, retrying};
use crate::router::follow_up;
use crate::ticket::{attached, messages, repeats, view};
use crate::{limits, text};

impl Concierge {
    pub(crate) async fn send_follow_up(
        &self,
        caller: &Caller,
        id: &TicketId,
        text: &str,
        files: &[FileSource],
    ) -> Result<Sent, Error> {
        self.as_router(caller).await?;
        limits::required_text("text", text)?;
        let text = &self.scrubbed(text).await?;
        let files = self.store_files(caller, files).await?;
        let send = |draft: &mut Draft, ticket: &mut Ticket| {
            let text = attached::add_to_message(ticket, text, &files)?;
            follow_up::send(draft, ticket, &text, caller.is_attended())
        };
        let (ticket, delivery) =
            self.change_ticket(id, |draft, ticket| repeats::once(draft, ticket, self.call.as_deref(), send)).await?;
        let delivery = delivery.unwrap_or_else(|| messages::delivery(&ticket));
        Ok(Sent { delivery, ticket: view::ticket(&self.settings, &ticket), slots: self.slots().await?.free() })
    }

    pub(crate) async fn take_typed(&self, caller: &Caller, message: &str, text: &str) -> Result<(), Error> {
        let Role::Worker(id) = self.role(caller).await? else { return Ok(()) };
        let message = MessageId(format!("{id}-m{}", text::digest(message)));
        let text = text::clip(&self.scrubbed(text).await?, limits::TEXT_CHARS);
        retrying(|| async {
            let mut ticket = self.ticket(&id).await?;
            let mut draft = self.draft();
            if ticket.is_open() && !self.is_elsewhere(&ticket) && self.store().message(&message).await?.is_none() {
                follow_up::typed(&mut draft, &mut ticket, message.clone(), &text);
            }
            self.commit(draft).await
        })
        .await?;
        // The worker's turn begins now, however long its next round has to wait for a slot.
        let ticket = self.ticket(&id).await?;
        if !ticket.is_open() {
            return self.interrupt_landing(&id).await;
        }
        if ticket.holds().is_empty() && !self.is_elsewhere(&ticket) {
            self.resume_clone(&ticket).await?;
        }
        Ok(())
    }

    /// Deliberately not on the `Tools`, so that no tool can reach it.
    pub async fn grant(&self, id: &TicketId, permission: Permission) -> Result<TicketView, Error> {
        let (ticket, ()) = self.change_ticket(id, |draft, ticket| follow_up::grant(draft, ticket, permission)).await?;
        Ok(view::ticket(&self.settings, &ticket))
    }
}
