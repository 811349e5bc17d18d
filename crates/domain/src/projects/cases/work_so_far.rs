//! Keeping the work of a Ticket that asks a question, so that the operator can read its diff before they answer.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::store::effect::Effect;

use crate::change::outbox;
use crate::concierge::{Concierge, retrying};
use crate::projects::contraband;

impl Concierge {
    /// The question can be answered without the diff, so a failure is only logged.
    pub(crate) async fn keep_work_so_far(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let kept = self.fetch_work_so_far(&self.ticket(id).await?).await;
        retrying(|| async {
            let mut ticket = self.ticket(id).await?;
            let mut draft = self.draft();
            if !self.is_next(effect).await? {
                return Ok(());
            }
            outbox::settle(&mut draft, effect);
            match (&kept, &mut ticket.state.checkout) {
                (Err(error), _) => draft.log(LogKind::ProjectWithheld, id, error.why()),
                (Ok(Some(commit)), Some(checkout)) => {
                    checkout.so_far = Some(commit.clone());
                    draft.save(&mut ticket);
                }
                (Ok(_), _) => {}
            }
            self.commit(draft).await
        })
        .await
    }

    async fn fetch_work_so_far(&self, ticket: &Ticket) -> Result<Option<CommitId>, RepositoryError> {
        let site =
            self.clone_site(ticket).ok().flatten().filter(|site| site.checkout.is_set_up && ticket.has(Hold::Answer));
        let Some(site) = site else { return Ok(None) };
        let screened = self.ports.checks.screen_work_so_far(site, &self.secret_finder(&ticket.id).await?).await?;
        match screened {
            Ok(commit) => Ok(Some(commit)),
            Err(withheld) => {
                let why = self.scrubbed_why(&contraband::describe(&withheld, site.project.largest_file())).await?;
                Err(RepositoryError::Unusable(why))
            }
        }
    }
}
