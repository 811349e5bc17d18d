//! The parts of a result as text, for a Session that reads them by reference.

use concierge_ports::inbound::views::result_words::{about_check, about_diff, about_file};
use concierge_ports::inbound::views::results::{FileView, Opened, ResultView};
use concierge_ports::records::result::{Changes, CheckLog};

use crate::reference::Reference;

pub fn file(ticket: &str, Opened { about, content }: &Opened<FileView>) -> String {
    match (&about.why, about.file.is_text()) {
        (None, true) => String::from_utf8_lossy(content).into(),
        (Some(_), _) => format!("{}: {}", about.file.path, about_file(about)),
        (None, false) => format!(
            "{}: {}\nIt cannot be read as text. The operator gets it with `concierge ticket cat {ticket} PATH > FILE`.",
            about.file.path,
            about_file(about)
        ),
    }
}

/// What there is to read, with the reference of each.
pub fn listing(result: &ResultView) -> String {
    let id = &result.ticket;
    let files = result.files.iter().map(|file| format!("{} ({})", file.reference, about_file(file)));
    let none = result.files.is_empty().then(|| format!("Ticket {id} has no files."));
    let diff =
        result.changes.iter().map(|changes| format!("{} ({})", Reference::Diff(id.clone()), about_diff(changes)));
    let check = result.check.iter().map(|check| format!("{} ({})", Reference::Check(id.clone()), about_check(check)));
    files.chain(none).chain(diff).chain(check).chain(result.gaps.iter().cloned()).collect::<Vec<_>>().join("\n")
}

pub fn diff(Opened { about, content }: &Opened<Changes>) -> String {
    let subjects = about.commits.iter().map(|commit| (&commit.id, commit.message.lines().next().unwrap_or_default()));
    let commits: String = subjects.map(|(id, subject)| format!("{id:.12} {subject}\n")).collect();
    format!("{}\n{commits}\n{}", about_diff(about), String::from_utf8_lossy(content))
}

pub fn check_log(Opened { about, content }: &Opened<CheckLog>) -> String {
    let log = if content.is_empty() { "It printed nothing.".into() } else { String::from_utf8_lossy(content) };
    format!("The check {}.\n\n{log}", about_check(about))
}
