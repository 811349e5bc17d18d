//! Commits that have passed no check: those of a failed Ticket, and those that a successor starts from.

use crate::projects::cases::check::Withheld;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::Effect;
use concierge_ports::why::Why;

use crate::change::outbox;
use crate::concierge::{Concierge, retrying};
use crate::ticket::ending;

impl Concierge {
    pub(crate) async fn keep_unchecked(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let kept = self.fetch_unchecked(&self.ticket(id).await?).await;
        retrying(|| async {
            let mut ticket = self.ticket(id).await?;
            let mut draft = self.draft();
            if !self.is_next(effect).await? {
                return Ok(());
            }
            match &kept {
                Err(RepositoryError::Store(why)) => return Err(Error::Unavailable(why.clone())),
                Err(RepositoryError::Failed(why)) if effect.attempts < ending::RETRIES => {
                    outbox::defer(&mut draft, effect, why);
                    return self.commit(draft).await;
                }
                Err(error) => draft.log(LogKind::ProjectWithheld, id, error.why()),
                Ok(Some(commit)) => {
                    if let Some(checkout) = &mut ticket.state.checkout {
                        checkout.unchecked = Some(commit.clone());
                    }
                    draft.log(LogKind::ProjectUnchecked, id, Why::quote(commit));
                    draft.save_quietly(&mut ticket);
                }
                Ok(None) => {}
            }
            outbox::settle(&mut draft, effect);
            self.commit(draft).await
        })
        .await
    }

    async fn fetch_unchecked(&self, ticket: &Ticket) -> Result<Option<CommitId>, RepositoryError> {
        let site = self.clone_site(ticket).map_err(|error| RepositoryError::Unusable(error.why()))?;
        let Some(site) = site else { return Ok(None) };
        match self.screen_commits(site, None).await? {
            Err(Withheld(why)) => Err(RepositoryError::Unusable(why)),
            Ok(()) => self.ports.clones.keep_unchecked(site).await,
        }
    }

    /// The first earlier Ticket whose commits a new clone may not have, and why.
    pub(crate) async fn withheld_lineage(
        &self,
        site: CloneSite<'_>,
    ) -> Result<Option<(TicketId, Why)>, RepositoryError> {
        let lineages = site.checkout.from.iter().chain(&site.checkout.beside);
        for earlier in lineages.filter(|lineage| lineage.commit.is_none()).map(|lineage| &lineage.ticket) {
            if let Err(Withheld(why)) = self.screen_commits(CloneSite { ticket: earlier, ..site }, None).await? {
                return Ok(Some((earlier.clone(), why)));
            }
        }
        Ok(None)
    }
}
