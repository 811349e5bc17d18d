//! Reading what the operator has attached, and storing it where every host finds it.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::gathering::{FileLimits, FoundFiles};
use concierge_ports::records::attachment::{Attachment, FileSource};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::{LeftOut, ResultFile, ResultPart, TEXT};
use concierge_ports::store::change::Write;
use concierge_ports::why::{self, Argument, Why};

use crate::attachments::{content, names};
use crate::concierge::Concierge;
use crate::results::gathered;
use crate::text::scrub;
use crate::ticket::{attached, holds};
use crate::{limits, text};

const PICTURES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];

impl Concierge {
    /// Nothing is stored unless all can be. The caller then commits them to a Ticket.
    pub(crate) async fn store_files(&self, caller: &Caller, sources: &[FileSource]) -> Result<Vec<Attachment>, Error> {
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        holds::require_operator(caller.is_attended(), &why::to_attach_files())?;
        attached::require_room(sources.len())?;
        let (secrets, mut room, mut read) = (self.known_secrets().await?, limits::ATTACHED_BYTES, Vec::new());
        for source in sources {
            limits::at_most(why::attachment_path(), source.name(), limits::NAME_CHARS)?;
            let (file_bytes, files) = (limits::ATTACHMENT_BYTES, limits::ATTACHMENTS);
            let found = self.ports.workspace.read_source(source, FileLimits { file_bytes, total_bytes: room, files });
            let found = usable(source, found.await.map_err(|error| refusal(source.name(), error))?)?;
            // The pictures in a folder are material, and not something to look at.
            let is_alone = found.len() == 1;
            for (mut file, bytes) in found {
                room = room.saturating_sub(bytes.len() as u64);
                scrub::secrets(&secrets, &mut file.path);
                let bytes = gathered::without_secrets(&secrets, &mut file, bytes);
                if let Some(why) = file.left_out {
                    return Err(refusal(&file.path, explain(source, why)));
                }
                let is_shown = is_alone && bytes.len() as u64 <= limits::PICTURE_BYTES;
                let picture = file.kind.filter(|kind| is_shown && PICTURES.contains(&kind.as_str()));
                read.push((names::plain(&file.path), picture, bytes));
            }
            attached::require_room(read.len())?;
        }
        let mut taken = Vec::new();
        for (name, picture, bytes) in read {
            let content = self.keep_content(&bytes).await?;
            taken.push(Attachment { name, bytes: bytes.len() as u64, content, picture, prompt: 0 });
        }
        Ok(taken)
    }

    /// Stores a file that came with a Source's message. The inner error says why it is not taken.
    pub(crate) async fn store_sent_file(&self, name: &str, bytes: Vec<u8>) -> Result<Result<Attachment, Why>, Error> {
        let kind =
            if str::from_utf8(&bytes).is_ok() { Some(TEXT) } else { infer::get(&bytes).map(|kind| kind.mime_type()) };
        let mut file = ResultFile { path: name.into(), bytes: None, kind: kind.map(Into::into), left_out: None };
        let bytes = gathered::without_secrets(&*self.known_secrets().await?, &mut file, bytes);
        if file.left_out.is_some() {
            return Ok(Err(why::attachment_has_secret()));
        }
        let picture =
            file.kind.filter(|kind| bytes.len() as u64 <= limits::PICTURE_BYTES && PICTURES.contains(&kind.as_str()));
        let (name, content) = (names::plain(&name.replace('/', "_")), self.keep_content(&bytes).await?);
        Ok(Ok(Attachment { name, bytes: bytes.len() as u64, content, picture, prompt: 0 }))
    }

    /// Stores the bytes unless they are there already, so that several asks from one message store its files once.
    async fn keep_content(&self, bytes: &[u8]) -> Result<TicketId, Error> {
        let key = content::key(bytes, self.ports.clock.now());
        if self.is_still_stored(&key).await? {
            return Ok(key);
        }
        let mut draft = self.draft();
        for (number, piece) in (0..).zip(bytes.chunks(content::PIECE_BYTES)) {
            self.commit(std::mem::replace(&mut draft, self.draft())).await?;
            let part = ResultPart::Piece(number);
            draft.write(Write::PutResultPart { ticket: key.clone(), part, content: piece.into() });
        }
        draft.write(Write::PutResultPart { ticket: key.clone(), part: ResultPart::Seal, content: Vec::new() });
        self.commit(draft).await.map(|()| key)
    }
}

/// A folder may hold things that are no files of its own. Whatever else cannot be read fails the call.
fn usable(source: &FileSource, found: FoundFiles) -> Result<Vec<(ResultFile, Vec<u8>)>, Error> {
    use LeftOut::{Missing, NotAFile, Outside, Skipped};
    if found.has_more {
        attached::require_room(limits::ATTACHMENTS + 1)?;
    }
    let mut files = found.files;
    if files.iter().any(|(file, _)| file.left_out.is_none()) {
        files.retain(|(file, _)| !matches!(file.left_out, Some(Skipped | NotAFile | Outside | Missing)));
    }
    match files.iter().find_map(|(file, _)| Some((&file.path, file.left_out?))) {
        Some((path, why)) => Err(refusal(path, explain(source, why))),
        None if files.is_empty() => Err(refusal(source.name(), why::attached_folder_empty())),
        None => Ok(files),
    }
}

fn refusal(name: &str, reason: impl Argument) -> Error {
    Error::Invalid(why::cannot_attach(format!("{:?}", text::clip(name, 200)), reason))
}

fn explain(source: &FileSource, left_out: LeftOut) -> Why {
    match (left_out, source) {
        (LeftOut::TooLarge, _) => why::attach_by_path_instead(why::attachment_too_large(limits::ATTACHMENT_BYTES)),
        (LeftOut::NoRoom, _) => why::attach_by_path_instead(why::attachments_too_large(limits::ATTACHED_BYTES)),
        (LeftOut::Missing, FileSource::Inside { folder, .. }) => why::attachment_not_in_folder(folder),
        (LeftOut::Outside, FileSource::Inside { folder, .. }) => why::attachment_outside_folder(folder),
        (LeftOut::Missing, _) => why::attachment_missing(),
        (LeftOut::Secret, _) => why::attachment_has_secret(),
        (LeftOut::Skipped, _) => why::attachment_skipped(),
        (LeftOut::NotAFile | LeftOut::Outside, _) => why::not_a_regular_file(),
        (LeftOut::Unreadable | LeftOut::Elsewhere, _) => why::attachment_unreadable(),
    }
}
