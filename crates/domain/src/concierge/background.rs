//! Loading what a brief needs beyond the Ticket's row.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::ResultPart;
use concierge_ports::records::ticket::Ticket;

use crate::concierge::Concierge;
use crate::ticket::brief::{self, Background};
use crate::ticket::outside;

impl Concierge {
    pub(crate) async fn background(&self, ticket: &Ticket) -> Result<Background, Error> {
        let store = self.store();
        let mut background = Background {
            directory: self.ports.workspace.directory(&ticket.id),
            messages: store.messages(&ticket.id, brief::MESSAGES).await?,
            project: self.project_to_show(ticket).await?,
            notes: self.notes_for(ticket).await?,
            ..Background::default()
        };
        let spilled = background.messages.iter().filter_map(|message| message.blob_id.as_ref());
        for blob in ticket.spilled_intent().iter().chain(spilled.collect::<Vec<_>>()) {
            background.summaries.extend(store.blob_summary(blob).await?.map(|summary| (blob.clone(), summary)));
        }
        for message in &background.messages {
            if let Some((asker, number)) = brief::question_of(message) {
                background
                    .questions
                    .extend(store.report(&asker, number).await?.map(|asked| (message.id.clone(), asked)));
            }
        }
        if let Some(id) = &ticket.state.continues {
            background.predecessor = store.ticket(id).await?.zip(Some(store.reports(id, brief::REPORTS).await?));
        }
        for id in &ticket.state.after {
            background.after.extend(store.ticket(id).await?.map(|earlier| {
                let directory = self.directory_of(&earlier);
                (earlier, directory)
            }));
        }
        for id in ticket.state.scheduled.as_ref().map_or(&[][..], |run| &run.earlier) {
            background.earlier_runs.extend(store.ticket(id).await?);
        }
        if let Some(part) = &ticket.state.part_of {
            background.goal = store.ticket(&part.goal).await?;
        }
        if ticket.state.goal.is_some() && !outside::is_outside(ticket) {
            background.projects = self.projects().await?.into_keys().collect();
        }
        let has_inherited =
            ticket.state.part_of.is_some() || ticket.state.continues.is_some() || ticket.reopened_from.is_some();
        for attachment in ticket.state.attachments.iter().filter(|_| has_inherited) {
            if !self.is_still_stored(&attachment.content).await? {
                background.removed_attachments.push(attachment.clone());
            }
        }
        Ok(background)
    }

    /// Whether the store has all of an attachment's content.
    pub(crate) async fn is_still_stored(&self, content: &TicketId) -> Result<bool, Error> {
        Ok(self.store().result_part(content, &ResultPart::Seal).await?.is_some())
    }

    async fn project_to_show(&self, ticket: &Ticket) -> Result<Option<Project>, Error> {
        let Some(checkout) = &ticket.state.checkout else { return Ok(None) };
        let found = self.settings.projects.iter().find(|(name, _)| name.eq_ignore_ascii_case(&checkout.project));
        let Some(mut project) = found.map(|(_, project)| project.clone()) else { return Ok(None) };
        self.scrub(project.setup.iter_mut().chain(&mut project.check).chain(&mut project.preview)).await?;
        Ok(Some(project))
    }
}
