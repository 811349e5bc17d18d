//! Adding, changing and suggesting notes.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::note::{Note, Notebook};
use concierge_ports::why::{self, Why};

use crate::{limits, text};

/// How many refusals are remembered, and how many Tickets a suggestion names.
const REFUSALS: usize = 2_000;
const SUGGESTERS: usize = 10;

/// A note on one line, so that it cannot pose as a heading in a brief.
pub fn checked_text(written: &str) -> Result<String, Error> {
    let line = written.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>().join(" ");
    limits::required_text("note", &line)?;
    limits::at_most("note", &line, limits::NOTE_CHARS)?;
    Ok(line)
}

/// Two notes are the same if they differ only in case, spaces and the punctuation around their words.
fn digest(project: Option<&str>, words: &str) -> String {
    let plain = words.split_whitespace().map(|word| word.trim_matches(|letter| ".,;:!`'\"。，；：！".contains(letter)));
    text::digest(&format!("{}|{}", project.unwrap_or_default(), Vec::from_iter(plain).join(" ")).to_lowercase())
}

fn digest_of(note: &Note) -> String {
    digest(note.project.as_deref(), &note.text)
}

/// The most characters of notes that any Ticket gets.
pub fn used(book: &Notebook) -> usize {
    let chars = |project| book.texts_for(project).iter().map(|text| text.chars().count()).sum();
    book.notes.iter().map(|note| chars(note.project.as_deref())).max().unwrap_or(0)
}

/// Adds a note, or replaces the one with its number. Returns its number, which is an older note's if that says the same.
pub fn put(book: &mut Notebook, mut note: Note) -> Result<u32, Error> {
    let is_same = |other: &Note| {
        other.applies_to(note.project.as_deref()) && digest(None, &other.text) == digest(None, &note.text)
    };
    let same = book.notes.iter().find(|other| other.number != note.number && is_same(other)).map(|other| other.number);
    book.suggestions.retain(|other| other.number != note.number && digest_of(other) != digest_of(&note));
    book.notes.retain(|other| other.number != note.number);
    if let Some(number) = same {
        return Ok(number);
    }
    if note.number == 0 {
        book.last_number += 1;
        note.number = book.last_number;
    }
    let number = note.number;
    book.notes.push(note);
    book.notes.sort_by_key(|note| note.number);
    match used(book) {
        used if used > limits::NOTES_CHARS => Err(Error::Invalid(why::notes_are_full(limits::NOTES_CHARS, used))),
        _ => Ok(number),
    }
}

pub fn find(book: &Notebook, number: u32) -> Result<Note, Error> {
    let found = book.notes.iter().chain(&book.suggestions).find(|note| note.number == number);
    found.cloned().ok_or_else(|| Error::Invalid(why::no_such_note(number)))
}

pub fn remove(book: &mut Notebook, note: &Note) {
    book.notes.retain(|other| other.number != note.number);
    book.suggestions.retain(|other| other.number != note.number);
    book.refused.insert(0, digest_of(note));
    book.refused.truncate(REFUSALS);
}

/// Returns the number of a suggestion that is new. An error says why a new one was not kept.
pub fn suggest(book: &mut Notebook, mut note: Note, by: &TicketId) -> Result<Option<u32>, Why> {
    let project = note.project.as_deref();
    let is_noted = book.texts_for(project).iter().any(|text| digest(project, text) == digest_of(&note));
    if is_noted || [project, None].iter().any(|scope| book.refused.contains(&digest(*scope, &note.text))) {
        return Ok(None);
    }
    if let Some(same) = book.suggestions.iter_mut().find(|other| digest_of(other) == digest_of(&note)) {
        same.is_outside &= note.is_outside;
        if !same.suggested_by.contains(by) && same.suggested_by.len() < SUGGESTERS {
            same.suggested_by.push(by.clone());
        }
        return Ok(None);
    }
    // Outside Tickets get half of the room, so that they cannot crowd out the others.
    let most = limits::SUGGESTED_NOTES / if note.is_outside { 2 } else { 1 };
    if book.suggestions.len() >= most {
        return Err(why::suggestions_are_full(most, &note.text));
    }
    book.last_number += 1;
    note.number = book.last_number;
    note.suggested_by = vec![by.clone()];
    book.suggestions.push(note);
    Ok(Some(book.last_number))
}
