//! Putting a gathered result into the store.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::{HostId, TicketId};
use concierge_ports::records::result::{Manifest, StoredResult};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;

use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::results::gathered::Gathered;

/// Parts go in Changes of about this size, so that no other commit waits long behind a large result.
const CHANGE_BYTES: usize = 4_000_000;

impl Concierge {
    pub(crate) async fn has_result(&self, id: &TicketId) -> Result<bool, Error> {
        Ok(self.store().result(id).await?.is_some_and(|stored| !stored.manifest.is_stand_in))
    }

    /// Stores the parts, and returns the manifest to be stored after them. Until it is, no reader finds the parts, and
    /// a retry replaces them.
    pub(crate) async fn store_parts(&self, id: &TicketId, gathered: Gathered) -> Result<Manifest, Error> {
        let pictures = self.picture_parts(id, &gathered.manifest).await?;
        let (mut draft, mut bytes) = (self.draft(), 0);
        for (part, content) in gathered.parts.into_iter().chain(pictures) {
            bytes += content.len();
            draft.write(Write::PutResultPart { ticket: id.clone(), part, content });
            if bytes >= CHANGE_BYTES {
                self.commit(std::mem::replace(&mut draft, self.draft())).await?;
                bytes = 0;
            }
        }
        self.commit(draft).await.map(|()| gathered.manifest)
    }

    /// A result never changes once it is stored, unless it was a stand-in.
    pub(crate) async fn put_manifest(
        &self,
        draft: &mut Draft<'_>,
        id: &TicketId,
        manifest: &Manifest,
    ) -> Result<(), Error> {
        let stored = self.store().result(id).await?;
        if stored.as_ref().is_none_or(|stored| stored.manifest.is_stand_in) {
            let revision = stored.map_or(0, |stored| stored.revision) + 1;
            let manifest = Manifest { stored_at: Some(draft.now), ..manifest.clone() };
            draft.write(Write::PutResult(Box::new(StoredResult { ticket: id.clone(), revision, manifest })));
        }
        Ok(())
    }

    /// Call it before a closed Ticket's directory is removed. The Ticket may have ended before results were stored.
    pub(crate) async fn ensure_result_is_stored(&self, ticket: &Ticket) -> Result<(), Error> {
        if self.has_result(&ticket.id).await? {
            return Ok(());
        }
        let gathered = self.gather(ticket, None).await?;
        if let Some(why) = gathered.transient_failure {
            return Err(Error::Unavailable(why));
        }
        let manifest = self.store_parts(&ticket.id, gathered).await?;
        retrying(|| async {
            let mut draft = self.draft();
            self.put_manifest(&mut draft, &ticket.id, &manifest).await?;
            self.commit(draft).await
        })
        .await
    }

    /// Stores what can be read here of a closed Ticket whose result a forgotten host had yet to store. If the Ticket ran
    /// on that host, this is a stand-in that says where the rest has stayed. One with no host, such as a goal, has left
    /// nothing there.
    pub(crate) async fn put_result_without(
        &self,
        draft: &mut Draft<'_>,
        id: &TicketId,
        host: &HostId,
    ) -> Result<(), Error> {
        let ticket = self.ticket(id).await?;
        let is_elsewhere = ticket.host.as_ref().is_some_and(|own| own != host);
        if ticket.is_open() || is_elsewhere || self.store().result(id).await?.is_some() {
            return Ok(());
        }
        let manifest = self.store_parts(id, self.gather(&ticket, None).await?).await?;
        self.put_manifest(draft, id, &Manifest { is_stand_in: ticket.host.is_some(), ..manifest }).await
    }
}
