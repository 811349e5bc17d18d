//! The step in which the engine makes a reverting commit.

use concierge_ports::outbound::landings::Reversal;
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Base, Checkout};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::concierge::Concierge;
use crate::projects::revert;
use crate::text;

const SUBJECT_CHARS: usize = 100;

impl Concierge {
    /// Returns the base as it is now, and the reverting commit on top of it or why a worker has to make that.
    pub(super) async fn make_revert(
        &self,
        ticket: &Ticket,
        site: CloneSite<'_>,
    ) -> Result<(Base, Result<Reversal, Why>), RepositoryError> {
        let unknown = || RepositoryError::Unusable(why::not_landed(&ticket.id));
        let reverts = ticket.state.reverts.as_ref().ok_or_else(unknown)?;
        let holder = self.ticket(&reverts.ticket).await?;
        let change = revert::landed_change(&holder, &self.author_of(&holder).await?).ok_or_else(unknown)?;
        if site.project.pull_requests {
            self.forge(site).await?.map_err(RepositoryError::Unusable)?;
        }
        let base = self.ports.clones.current_base(site).await?;
        let checkout = Checkout { base: Some(base.clone()), ..site.checkout.clone() };
        let screen = self.screen_for(&ticket.id).await?;
        let title = self.title_for_outside(&screen, &ticket.id, &ticket.title).await?;
        let reason = self.for_outside(&screen, Some(&ticket.id), reverts.reason.as_deref().unwrap_or_default()).await?;
        let parts = [text::summarize(&title, SUBJECT_CHARS), reason, format!("Reverts: {}", holder.id)];
        let message = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n");
        let reversal =
            match self.ports.landings.revert(CloneSite { checkout: &checkout, ..site }, &change, &message).await {
                Err(RepositoryError::Unusable(why)) => Err(why),
                reversal => Ok(reversal?),
            };
        Ok((base, reversal))
    }
}
