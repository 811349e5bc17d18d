//! A Ticket's attachments: the name that each gets, and what its worker is told of them.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::attachment::{ATTACHED, Attachment};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Locale};
use serde_json::{Value, json};

use crate::limits;
use crate::text;

/// How many attachments a brief or a message names.
const LISTED: usize = 30;

pub fn require_room(count: usize) -> Result<(), Error> {
    if count <= limits::ATTACHMENTS {
        return Ok(());
    }

    Err(Error::Invalid(why::too_many_attachments(limits::ATTACHMENTS)))
}

/// Adds attachments, which arrive with the worker's next prompt. The caller saves the Ticket.
pub fn add(ticket: &mut Ticket, new: &[Attachment]) -> Result<(), Error> {
    let prompt = ticket.state.prompts.sent + 1;
    let all = &mut ticket.state.attachments;
    for attachment in new {
        let name = free_name(all, attachment);
        all.retain(|earlier| earlier.name != name);
        all.push(Attachment { name, prompt, ..attachment.clone() });
    }
    // Attachments that were inherited from earlier work are dropped to make room, oldest first.
    let excess = all.len().saturating_sub(limits::ATTACHMENTS);
    all.extract_if(.., |attachment| attachment.prompt == 0).take(excess).for_each(drop);
    require_room(all.len())
}

/// The message, followed by the paths of what is attached to it.
pub fn add_to_message(ticket: &mut Ticket, text: &str, new: &[Attachment]) -> Result<String, Error> {
    if new.is_empty() {
        return Ok(text.into());
    }
    add(ticket, new)?;
    let locale = text::ticket_locale(ticket);
    let all = ticket.state.attachments.iter();
    let paths =
        all.filter(|each| each.prompt > ticket.state.prompts.sent && new.iter().any(|it| it.content == each.content));
    Ok(why::with_attachments(text, json!(listed(paths, locale))).words(locale))
}

/// Copies the predecessor's attachments. A Ticket with the same task gets them with its first prompt. Any other only
/// has them in its directory.
pub fn inherit(ticket: &mut Ticket, predecessor: &Ticket, is_same_task: bool) {
    let inherited = |each: &Attachment| Attachment { prompt: each.prompt.min(is_same_task.into()), ..each.clone() };
    ticket.state.attachments = predecessor.state.attachments.iter().map(inherited).collect();
}

/// The digests of the attachments' contents, which do not depend on when they were stored.
pub fn digests(attachments: &[Attachment]) -> String {
    attachments.iter().map(digest).collect()
}

fn digest(attachment: &Attachment) -> &str {
    attachment.content.as_str().rsplit('/').next().unwrap_or_default()
}

/// The brief's part on attachments. `removed` are those that are no longer stored.
pub fn in_brief(ticket: &Ticket, removed: &[Attachment]) -> Option<Value> {
    let all = Some(&ticket.state.attachments).filter(|all| !all.is_empty())?;
    let locale = text::ticket_locale(ticket);
    let files = listed(all.iter().filter(|each| !removed.contains(each)), locale);
    let mut part = json!({"files": files, "note": why::brief_attachments().words(locale)});
    if !removed.is_empty() {
        let note = why::brief_attachments_removed().words(locale);
        part["removed"] = json!({"files": listed(removed.iter(), locale), "note": note});
    }
    Some(part)
}

/// The paths of the latest attachments, and a count of the others.
pub fn listed<'a>(attachments: impl Iterator<Item = &'a Attachment>, locale: Locale) -> Vec<String> {
    let mut paths: Vec<_> = attachments.map(Attachment::path).collect();
    let more = paths.drain(..paths.len().saturating_sub(LISTED)).count();
    paths.extend((more > 0).then(|| why::more_attachments(more, ATTACHED).words(locale)));
    paths
}

/// A name for the new attachment that clashes with no other, whatever the case of its letters. The same content keeps
/// the same name.
fn free_name(all: &[Attachment], new: &Attachment) -> String {
    let others: Vec<_> = all.iter().map(|each| (each.name.to_lowercase(), digest(each) == digest(new))).collect();
    let mut path = String::new();
    let mut parts = new.name.split('/').peekable();
    while let Some(part) = parts.next() {
        let is_folder = parts.peek().is_some();
        let is_free = |candidate: &String| {
            let candidate = candidate.to_lowercase();
            others.iter().all(|(name, is_same)| match name.strip_prefix(&candidate) {
                Some("") => *is_same && !is_folder,
                Some(rest) => is_folder || !rest.starts_with('/'),
                None => true,
            })
        };
        let (stem, ending) = part.split_at(part.rfind('.').filter(|at| *at > 0).unwrap_or(part.len()));
        let numbered = (2..=others.len() + 1).map(|number| format!("{path}{stem}-{number}{ending}"));
        path = [format!("{path}{part}")].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        path.extend(is_folder.then_some('/'));
    }
    path
}
