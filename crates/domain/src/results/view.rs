//! A result as callers see it.

use concierge_ports::inbound::views::result_words::size;
use concierge_ports::inbound::views::results::{FileView, ResultView};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::{LeftOut, Manifest, ResultFile};

use crate::limits;
use crate::reference::Reference;

/// A Ticket's directory, which may be on another host.
pub struct Place {
    pub ticket: TicketId,
    pub directory: String,
    pub other_host: Option<String>,
}

pub fn result(place: &Place, manifest: Manifest) -> ResultView {
    let Manifest { stored_at, files, changes, check, gaps, .. } = manifest;
    let files = files.into_iter().map(|each| file(place, each)).collect();
    ResultView { ticket: place.ticket.clone(), stored_at, files, changes, check, gaps }
}

pub fn file(Place { ticket, directory, other_host }: &Place, file: ResultFile) -> FileView {
    let path = if file.path.starts_with('/') { file.path.clone() } else { format!("{directory}/{}", file.path) };
    FileView {
        reference: Reference::File(ticket.clone(), Some(file.path.clone())).to_string(),
        place: other_host.as_ref().map_or(path.clone(), |host| format!("{path} (on host {host})")),
        why: file.left_out.map(why),
        file,
    }
}

fn why(left_out: LeftOut) -> String {
    match left_out {
        LeftOut::TooLarge => format!("it is larger than {}", size(limits::RESULT_FILE_BYTES)),
        LeftOut::NoRoom => format!("a result's files may have {} in all", size(limits::RESULT_BYTES)),
        LeftOut::Outside => "it leads out of the Ticket's directory".into(),
        LeftOut::NotAFile => "it is not a regular file".into(),
        LeftOut::Skipped => "hidden files and installed packages are read only if the worker names them".into(),
        LeftOut::Secret => "it holds a secret, or is one of the project's `copy` files".into(),
        LeftOut::Missing => "it was not there".into(),
        LeftOut::Unreadable => "it could not be read".into(),
        LeftOut::Elsewhere => "its host has not stored it".into(),
    }
}
