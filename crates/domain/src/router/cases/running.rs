//! What a Ticket's `setup` or check is printing, for `ticket logs --follow`.

use concierge_ports::inbound::commands::RunningOutput;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Ticket;

use crate::concierge::Concierge;
use crate::landing::record;
use crate::ticket::state;

/// Half of what a running command's log keeps, so that the first line is whole.
const SHOWN_BYTES: u64 = 32_000;

impl Concierge {
    pub async fn output_so_far(&self, id: &TicketId) -> Result<Option<RunningOutput>, Error> {
        let printed = self.read_running_log(&self.ticket(id).await?).await;
        let printed = printed.map_err(|error| Error::Unavailable(error.why()))?;
        Ok(printed.map(|(step, text)| RunningOutput { step, lines: text.lines().map(Into::into).collect() }))
    }

    async fn read_running_log(&self, ticket: &Ticket) -> Result<Option<(Stage, String)>, RepositoryError> {
        let checks = &self.ports.checks;
        let is_at = |step: Stage| state::awaits(ticket).contains(&step.into());
        if is_at(Stage::Setup) {
            let printed = checks.setup_log(&ticket.id, &self.secret_finder(&ticket.id).await?).await?;
            return Ok(printed.map(|text| (Stage::Setup, text)));
        }
        let own = ticket.life.claim().filter(|_| is_at(Stage::Check)).map(|claim| (&ticket.id, &claim.commit));
        let in_queue = record::entry(ticket).and_then(|entry| entry.checking.as_ref());
        let Some((id, commit)) = own.or(in_queue.map(|check| (&check.ticket, &check.commit))) else { return Ok(None) };
        let log = checks.check_log(id, commit, SHOWN_BYTES).await?;
        Ok(log.map(|log| (Stage::Check, String::from_utf8_lossy(&log.content).into_owned())))
    }
}
