//! Archiving the Sessions of an ended Ticket. That is done once, so one that the operator restores stays.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::SessionId;
use concierge_ports::records::ticket::Ticket;

use crate::change::prompts;
use crate::concierge::Concierge;

fn archived_key(ticket: &Ticket) -> String {
    format!("archived:{}", ticket.id)
}

impl Concierge {
    pub(super) async fn unarchived_sessions(&self, ticket: &Ticket) -> Result<Vec<SessionId>, Error> {
        let is_archived = self.store().remembered(&archived_key(ticket)).await?.is_some();
        Ok(if is_archived { Vec::new() } else { prompts::all_sessions(ticket) })
    }

    pub(super) async fn archive_sessions(&self, ticket: &Ticket) -> Result<(), Error> {
        let sessions = self.unarchived_sessions(ticket).await?;
        if sessions.is_empty() {
            return Ok(());
        }
        for session in &sessions {
            self.ports.sessions.archive(session).await.map_err(|error| Error::Unavailable(error.why()))?;
        }
        let mut draft = self.draft();
        draft.remember(archived_key(ticket), draft.now.0.to_string());
        self.commit(draft).await
    }
}
