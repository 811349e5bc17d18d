//! The queue: ready Tickets take free slots.

use concierge_ports::{Error, Ticket, TicketQuery};

use super::{Agenda, Concierge, retrying};
use crate::rules::brief::{self, Background};
use crate::rules::{filing, lifecycle};

impl Concierge {
    pub(super) async fn fill_slots(&self) -> Result<Agenda, Error> {
        retrying(|| async {
            let free = self.slots().await?.free();
            let mut draft = self.draft();
            for mut ticket in self.store().tickets(TicketQuery::Ready(self.settings.host.clone()), free).await? {
                let background = self.background(&ticket).await?;
                lifecycle::start(&mut draft, &mut ticket, &background);
            }
            self.commit(draft).await
        })
        .await?;
        Ok(Agenda::default())
    }

    pub(super) async fn background(&self, ticket: &Ticket) -> Result<Background, Error> {
        let store = self.store();
        let mut background = Background {
            directory: self.ports.workspace.directory(&ticket.id),
            messages: store.messages(&ticket.id, brief::MESSAGES).await?,
            ..Background::default()
        };
        let spilled = background.messages.iter().filter_map(|message| message.blob_id.as_ref());
        for blob in filing::spilled_intent(ticket).iter().chain(spilled.collect::<Vec<_>>()) {
            background.summaries.extend(store.blob_summary(blob).await?.map(|summary| (blob.clone(), summary)));
        }
        if let Some(id) = &ticket.state.continues {
            background.predecessor = store.ticket(id).await?.zip(Some(store.reports(id, brief::REPORTS).await?));
        }
        Ok(background)
    }
}
