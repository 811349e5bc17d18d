//! How the files of two revisions differ.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::results::Opened;
use concierge_ports::records::landing::Revision;
use concierge_ports::records::result::{Changes, ResultPart};
use concierge_ports::why;

use crate::concierge::Concierge;
use crate::results::cases::gather::DIFF;
use crate::results::gathered;

impl Concierge {
    /// The difference from the revision before is stored. Any other is read from this host's repository.
    pub(crate) async fn diff_of_revisions(&self, from: &Revision, to: &Revision) -> Result<Opened<Changes>, Error> {
        let mut found = self.find_own_result(&to.ticket).await?;
        let is_wanted = |changes: &Changes| changes.from == from.commit && changes.commit == to.commit;
        if let Some(about) = found.manifest.since_previous.take().filter(is_wanted) {
            return Ok(Opened { about, content: self.open_text(&mut found, ResultPart::SincePrevious).await? });
        }
        let checkout = found.ticket.state.checkout.as_ref();
        let checkout = checkout.ok_or_else(|| Error::Invalid(why::result_without_project()))?;
        let project = self.project_for_diff(checkout).map_err(Error::Invalid)?;
        let read = self.ports.clones.diff_between(project, &from.commit, &to.commit, DIFF).await;
        let (changes, diff) = read.map_err(|error| Error::Invalid(why::no_comparison(error.why())))?;
        let secrets = self.known_secrets().await?;
        Ok(Opened { about: gathered::blanked_changes(&secrets, changes), content: gathered::blanked(&secrets, diff) })
    }
}
