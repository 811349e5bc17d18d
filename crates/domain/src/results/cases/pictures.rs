//! The pictures that a diff changes, before and after. A result keeps them, since its commits may not last.

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::{Manifest, ResultFile, ResultPart, TEXT};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::concierge::Concierge;
use crate::limits;
use crate::results::gathered;

const SVG: &str = "image/svg+xml";

/// The media type of the content, if it is a picture.
fn picture_kind(content: &[u8]) -> Option<&'static str> {
    match str::from_utf8(content) {
        Ok(text) => text.contains("<svg").then_some(SVG),
        Err(_) => infer::get(content).map(|kind| kind.mime_type()).filter(|kind| kind.starts_with("image/")),
    }
}

fn objects(manifest: &Manifest) -> impl Iterator<Item = &String> {
    let files = manifest.changes.iter().chain(&manifest.since_previous).flat_map(|changes| &changes.files);
    files.flat_map(|file| file.old_picture.iter().chain(&file.new_picture))
}

impl Concierge {
    /// The parts for the pictures of the manifest's diffs, as far as they can be read and there is room.
    pub(super) async fn picture_parts(
        &self,
        id: &TicketId,
        manifest: &Manifest,
    ) -> Result<BTreeMap<ResultPart, Vec<u8>>, Error> {
        let objects: BTreeSet<_> = objects(manifest).take(limits::RESULT_PICTURES).collect();
        let mut parts = BTreeMap::new();
        if objects.is_empty() {
            return Ok(parts);
        }
        let ticket = self.ticket(id).await?;
        let mut room = limits::RESULT_PICTURES_BYTES;
        for object in objects {
            let Some(content) = self.content_in_repository(&ticket, object).await else { continue };
            if let Some((_, content)) = self.screened_picture(content).await?
                && content.len() <= room
            {
                room -= content.len();
                parts.insert(ResultPart::Picture(object.clone()), content);
            }
        }
        Ok(parts)
    }

    /// The picture's media type and content. One that the result has not kept is read from this host's repository.
    pub(crate) async fn result_picture(&self, id: &TicketId, object: &str) -> Result<(String, Vec<u8>), Error> {
        let ticket = self.ticket(id).await?;
        let part = ResultPart::Picture(object.into());
        let mut content = self.store().result_part(id, &part).await?;
        // The diff may be that of a worker for the merge queue.
        if let (None, Some(landing)) = (&content, &ticket.state.landing) {
            content = self.store().result_part(&landing.offer.ticket, &part).await?;
        }
        if content.is_none() {
            content = self.content_in_repository(&ticket, object).await;
        }
        let not_kept = || Error::Invalid(why::picture_not_kept(object));
        let (kind, content) = self.screened_picture(content.ok_or_else(not_kept)?).await?.ok_or_else(not_kept)?;
        Ok((kind.into(), content))
    }

    async fn content_in_repository(&self, ticket: &Ticket, object: &str) -> Option<Vec<u8>> {
        let project = self.project_for_diff(ticket.state.checkout.as_ref()?).ok()?;
        self.ports.clones.file_content(project, object, limits::RESULT_PICTURE_BYTES).await.ok()?
    }

    /// The content with its media type, unless it is no picture or has a secret that cannot be blanked.
    async fn screened_picture(&self, content: Vec<u8>) -> Result<Option<(&'static str, Vec<u8>)>, Error> {
        let Some(kind) = picture_kind(&content) else { return Ok(None) };
        let stored_kind = if kind == SVG { TEXT } else { kind };
        let mut file = ResultFile { path: String::new(), bytes: None, kind: Some(stored_kind.into()), left_out: None };
        let content = gathered::without_secrets(&*self.known_secrets().await?, &mut file, content);
        Ok(file.left_out.is_none().then_some((kind, content)))
    }
}
