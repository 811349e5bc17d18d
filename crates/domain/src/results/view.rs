//! A result as callers see it.

use concierge_ports::inbound::views::result_words::size;
use concierge_ports::inbound::views::results::{FileView, ResultView};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::{LeftOut, Manifest, ResultFile};
use concierge_ports::why::{self, Locale, Why};

use crate::limits;
use crate::reference::Reference;

/// A Ticket's directory, which may be on another host.
pub struct Place {
    pub ticket: TicketId,
    pub directory: String,
    pub other_host: Option<String>,
}

pub fn result(place: &Place, manifest: Manifest, locale: Locale) -> ResultView {
    let Manifest { stored_at, files, changes, check, gaps, .. } = manifest;
    let files = files.into_iter().map(|each| file(place, each, locale)).collect();
    let gaps = gaps.iter().map(|gap| gap.words(locale)).collect();
    ResultView { ticket: place.ticket.clone(), stored_at, files, changes, check, gaps }
}

pub fn file(Place { ticket, directory, other_host }: &Place, file: ResultFile, locale: Locale) -> FileView {
    let path = if file.path.starts_with('/') { file.path.clone() } else { format!("{directory}/{}", file.path) };
    FileView {
        reference: Reference::File(ticket.clone(), Some(file.path.clone())).to_string(),
        place: other_host.as_ref().map_or(path.clone(), |host| format!("{path} (on host {host})")),
        why: file.left_out.map(|left_out| why_left_out(left_out).words(locale)),
        file,
    }
}

pub fn why_left_out(left_out: LeftOut) -> Why {
    match left_out {
        LeftOut::TooLarge => why::larger_than(size(limits::RESULT_FILE_BYTES)),
        LeftOut::NoRoom => why::left_out_no_room(size(limits::RESULT_BYTES)),
        LeftOut::Outside => why::left_out_outside(),
        LeftOut::NotAFile => why::not_a_regular_file(),
        LeftOut::Skipped => why::left_out_skipped(),
        LeftOut::Secret => why::left_out_secret(),
        LeftOut::Missing => why::left_out_missing(),
        LeftOut::Unreadable => why::left_out_unreadable(),
        LeftOut::Elsewhere => why::left_out_elsewhere(),
    }
}
