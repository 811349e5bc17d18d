//! The parts of a result as text, for a Session that reads them by reference.

use concierge_ports::inbound::views::results::{FileView, Opened, ResultView};
use concierge_ports::records::result::{Changes, CheckLog};

use crate::limits;
use crate::reference::Reference;

pub fn size(bytes: u64) -> String {
    let scaled = |unit: f64, name| format!("{} {name}", (bytes as f64 * 10.0 / unit).round() / 10.0);
    match bytes {
        1 => "1 byte".into(),
        ..1_000 => format!("{bytes} bytes"),
        1_000..1_000_000 => scaled(1e3, "kB"),
        1_000_000..1_000_000_000 => scaled(1e6, "MB"),
        _ => scaled(1e9, "GB"),
    }
}

/// Its kind and size, and its place if it cannot be read as text.
pub fn about_file(FileView { file, place, why, .. }: &FileView) -> String {
    let kind = file.kind.iter().map(|kind| if file.is_text() { "text".into() } else { format!("binary, {kind}") });
    let facts: Vec<_> = kind.chain(file.bytes.map(size)).collect();
    match why {
        Some(why) if facts.is_empty() => format!("not stored: {why}. Its place: {place}"),
        Some(why) => format!("{}, not stored: {why}. Its place: {place}", facts.join(", ")),
        None if file.is_text() => facts.join(", "),
        None => format!("{}. Its place: {place}", facts.join(", ")),
    }
}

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

pub fn about_diff(changes: &Changes) -> String {
    let count = |number, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let Changes { from, commit, .. } = changes;
    let (commits, files) = (count(changes.commits_total, "commit"), count(changes.files_total, "file"));
    let whole = format!("{commits}, {files} changed, {from:.12}..{commit:.12}");
    if !changes.is_cut {
        return whole;
    }
    let most = size(limits::RESULT_DIFF_BYTES);
    format!("{whole}; only the first {most} of the diff are stored, and `git diff {from:.12} {commit:.12}` has it all")
}

pub fn diff(Opened { about, content }: &Opened<Changes>) -> String {
    let subjects = about.commits.iter().map(|commit| (&commit.id, commit.message.lines().next().unwrap_or_default()));
    let commits: String = subjects.map(|(id, subject)| format!("{id:.12} {subject}\n")).collect();
    format!("{}\n{commits}\n{}", about_diff(about), String::from_utf8_lossy(content))
}

pub fn about_check(CheckLog { commit, passed, is_cut }: &CheckLog) -> String {
    let outcome = format!("{} on {commit:.12}", if *passed { "passed" } else { "did not pass" });
    if *is_cut {
        format!("{outcome}; only the last {} of its log are stored", size(limits::RESULT_LOG_BYTES))
    } else {
        outcome
    }
}

pub fn check_log(Opened { about, content }: &Opened<CheckLog>) -> String {
    let log = if content.is_empty() { "It printed nothing.".into() } else { String::from_utf8_lossy(content) };
    format!("The check {}.\n\n{log}", about_check(about))
}
