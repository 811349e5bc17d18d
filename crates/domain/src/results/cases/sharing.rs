//! A result's files on the Thread that asked for it.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::results::Opened;
use concierge_ports::outbound::conversation::SharedFile;
use concierge_ports::records::address::{WITH_FILES, WITHHELD_FILES};
use concierge_ports::records::channel::{Outbound, ReplyTo};
use concierge_ports::records::checkout::FOR_OPERATOR;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::{LeftOut, Manifest, ResultFile, ResultPart};
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::{leak, reply};
use crate::concierge::Concierge;
use crate::results::selection;
use crate::text;
use crate::text::screen::Screen;
use crate::ticket::reports;

const SHARED: usize = 10;

/// The files that may be posted: only those that the worker has named, since a Thread may be public. Files in a
/// repository are left out, as they arrive as commits.
fn shared<'a>(ticket: &'a Ticket, manifest: &'a Manifest) -> impl Iterator<Item = &'a ResultFile> {
    let directory = ticket.state.directory.as_deref().unwrap_or_default();
    let evidence = reports::last(ticket).unwrap_or_default().evidence;
    let named: Vec<_> = evidence.iter().map(|name| selection::relative(name, directory)).collect();
    let is_named = move |file: &&ResultFile| {
        named.iter().any(|name| file.path == *name || file.path.starts_with(&format!("{name}/")))
    };
    let is_apart = |file: &&ResultFile| ticket.state.checkout.is_none() || file.path.starts_with(FOR_OPERATOR);
    manifest
        .files
        .iter()
        .filter(|file| matches!(file.left_out, None | Some(LeftOut::Secret)))
        .filter(is_apart)
        .filter(is_named)
}

fn holds_secret(screen: &Screen, path: &str, content: &[u8]) -> bool {
    screen.finds_any_in(path.as_bytes()) || screen.finds_any_in(content)
}

impl Concierge {
    pub(crate) async fn offer_files(
        &self,
        draft: &mut Draft<'_>,
        id: &TicketId,
        manifest: &Manifest,
    ) -> Result<(), Error> {
        let ticket = self.ticket(id).await?;
        let count = shared(&ticket, manifest).count();
        let Some(to) = ticket.state.reply_to.as_ref().filter(|_| ticket.status() == Status::Done && count > 0) else {
            return Ok(());
        };
        let source = self.source(&to.source).await?;
        if source.is_some_and(|source| self.kind(&source.kind).is_ok_and(|kind| kind.conversation().is_some())) {
            let introduction = match count.saturating_sub(SHARED) {
                0 => why::thread_files(),
                more => why::thread_some_files(more),
            };
            let (mut address, withheld) = (to.address.clone(), self.files_with_secrets(&ticket, manifest).await?);
            if let Some(address) = address.as_object_mut() {
                address.insert(WITH_FILES.into(), true.into());
                address.extend((!withheld.is_empty()).then(|| (WITHHELD_FILES.into(), withheld.into())));
            }
            reply::post(draft, &ReplyTo { address, ..to.clone() }, Some(id), "files", &introduction.words(to.locale()));
        }
        Ok(())
    }

    /// The digests of the paths of shared files that hold a secret. The Ticket's own host checks, since the host that
    /// posts may lack its `copy` files.
    async fn files_with_secrets(&self, ticket: &Ticket, manifest: &Manifest) -> Result<Vec<String>, Error> {
        let (screen, mut digests) = (self.screen_for(&ticket.id).await?, Vec::new());
        for ResultFile { path, .. } in shared(ticket, manifest).take(SHARED) {
            let content = self.store().result_part(&ticket.id, &ResultPart::File(path.clone())).await?;
            if holds_secret(&screen, path, &content.unwrap_or_default()) {
                digests.push(text::digest(path));
            }
        }
        Ok(digests)
    }

    /// The files that may go with the message, whose text then counts those that may not.
    pub(crate) async fn files_to_share(
        &self,
        screen: &Screen,
        message: &mut Outbound,
    ) -> Result<Vec<SharedFile>, Error> {
        let Some(id) = &message.ticket_id else { return Ok(Vec::new()) };
        let marked = message.address[WITHHELD_FILES].as_array().cloned().unwrap_or_default();
        let (mut found, mut files, mut withheld) = (self.find_own_result(id).await?, Vec::new(), Vec::new());
        let paths: Vec<_> = shared(&found.ticket, &found.manifest).take(SHARED).map(|file| file.path.clone()).collect();
        for mut path in paths {
            let Opened { about, content } = self.open_file(&mut found, &path).await?;
            let is_marked = marked.contains(&text::digest(&path).into());
            if is_marked || about.file.left_out == Some(LeftOut::Secret) || holds_secret(screen, &path, &content) {
                screen.blank(&mut path);
                withheld.push(path);
                continue;
            }
            let (name, is_text) =
                (path.trim_start_matches(FOR_OPERATOR).trim_start_matches('/').into(), about.file.is_text());
            let content = match is_text {
                true => self.for_outside(screen, Some(id), &String::from_utf8_lossy(&content)).await?.into_bytes(),
                false => content,
            };
            files.extend(about.why.is_none().then_some(SharedFile { name, is_text, content }));
        }
        if !withheld.is_empty() {
            self.alert_once(&leak::files_alert(id), |draft| leak::raise_withheld(draft, id, &withheld)).await?;
            let locale = found.ticket.state.reply_to.as_ref().map(ReplyTo::locale).unwrap_or_default();
            let note = why::thread_files_withheld(withheld.len()).words(locale);
            message.text = if files.is_empty() { note } else { format!("{note}\n\n{}", message.text) };
        }
        Ok(files)
    }
}
