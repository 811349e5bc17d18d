//! Making a new Ticket continue a closed one.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ticket::Ticket;

use crate::change::draft::Draft;
use crate::concierge::Concierge;
use crate::projects::lineage;
use crate::reference::Reference;
use crate::ticket::{brief, filing};

impl Concierge {
    pub(crate) async fn carry_on(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        earlier: &Ticket,
    ) -> Result<(), Error> {
        let has_files = if self.is_elsewhere(earlier) {
            earlier.rounds > 0
        } else {
            !self.ports.workspace.names(&earlier.id).await?.is_empty()
        };
        filing::carry_on(draft, ticket, earlier, &self.store().subscriptions(&earlier.id).await?, has_files);
        lineage::inherit(draft, ticket, earlier, self.pull_request_has_ended(earlier).await?);
        draft.save(ticket);
        // The brief quotes these reports, so its worker may read what their author could.
        for report in self.store().reports(&earlier.id, brief::REPORTS).await? {
            for cited in Reference::cited_in(&report.summary) {
                if self.may_read(&earlier.id, &cited).await? {
                    draft.link(&Reference::ticket(&ticket.id), &cited, "cited");
                }
            }
        }
        Ok(())
    }
}
