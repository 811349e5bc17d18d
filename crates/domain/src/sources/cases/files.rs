//! The files that come with a message.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::conversation::OfferedFile;
use concierge_ports::records::source::Access;
use concierge_ports::records::trigger::{Event, Remark};
use serde::Deserialize;
use serde_json::json;

use crate::concierge::Concierge;
use crate::limits;
use crate::sources::to_ticket::ATTACHED;

const FILES: usize = 20;

impl Concierge {
    /// Call it only for an event that the gate admits. A file that cannot be had holds up no request: its text says so.
    pub(super) async fn fetch_files(&self, access: &Access, event: &mut Event) -> Result<(), Error> {
        let Some(thread) = self.kind(&access.source.kind).ok().and_then(|kind| kind.conversation()) else {
            return Ok(());
        };
        let (mut room, mut attached) = (limits::ATTACHED_BYTES, Vec::new());
        for file in Vec::<OfferedFile>::deserialize(&event.meta["files"]).unwrap_or_default() {
            let name = file.name.as_deref().unwrap_or("file");
            let fetched = match attached.len() {
                FILES.. => Err(format!("a message may have {FILES} files")),
                _ => thread.fetch(access, &file, room.min(limits::ATTACHMENT_BYTES)).await,
            };
            let stored = match fetched {
                Ok(bytes) => self.store_sent_file(name, bytes).await?.map_err(|why| why.english()),
                Err(why) => Err(self.scrubbed(&why).await?),
            };
            match stored {
                Ok(attachment) => {
                    room = room.saturating_sub(attachment.bytes);
                    attached.push(attachment);
                }
                Err(why) => {
                    let text = format!("(The file {name:?} could not be fetched: {why})");
                    // Somebody else has chosen an earlier file's name, so it must not become part of the request.
                    if file.is_earlier {
                        let remark = Remark { author: None, text, at: self.ports.clock.now() };
                        event.background = event.background.iter().cloned().chain([remark]).collect();
                    } else {
                        event.text += &format!("\n\n{text}");
                    }
                }
            }
        }
        event.meta[ATTACHED] = json!(attached);
        Ok(())
    }
}
