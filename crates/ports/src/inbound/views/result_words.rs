//! One line about each part of a result, as both a Session and the command line show it.

use crate::inbound::views::results::FileView;
use crate::limits;
use crate::records::result::{Changes, CheckLog};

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

pub fn about_check(CheckLog { commit, passed, is_cut, is_running }: &CheckLog) -> String {
    let outcome = match (is_running, passed) {
        (true, _) => format!("is running on {commit:.12}"),
        (false, true) => format!("passed on {commit:.12}"),
        (false, false) => format!("did not pass on {commit:.12}"),
    };
    if *is_cut {
        format!("{outcome}; only the last {} of its log are stored", size(limits::RESULT_LOG_BYTES))
    } else {
        outcome
    }
}
