//! A clone's hooks and git settings are active only while a Session works in it.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::sessions::{SessionError, StopManner};
use concierge_ports::records::ids::{SessionId, TicketId};
use concierge_ports::records::ticket::Ticket;

use crate::concierge::Concierge;

impl Concierge {
    /// Stops the Session and then its clone. The stop counts only once both are done, so a crash repeats it.
    pub(crate) async fn stop_with_clone(
        &self,
        id: &TicketId,
        session: &SessionId,
        manner: StopManner,
    ) -> Result<Result<(), SessionError>, Error> {
        let stopped = self.ports.sessions.stop_worker(session, manner).await;
        if matches!(stopped, Ok(()) | Err(SessionError::Gone(_)))
            && self.store().ticket(id).await?.is_some_and(|ticket| ticket.state.checkout.is_some())
            && let Err(error) = self.ports.clones.stop_clone(id).await
        {
            return Ok(Err(SessionError::Failed(error.why())));
        }
        Ok(stopped)
    }

    pub(crate) async fn resume_clone(&self, ticket: &Ticket) -> Result<(), SessionError> {
        if ticket.state.checkout.is_none() {
            return Ok(());
        }
        self.ports.clones.resume_clone(&ticket.id).await.map_err(|error| SessionError::Failed(error.why()))
    }
}
