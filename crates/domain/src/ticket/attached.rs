//! A Ticket's attachments: the name that each gets, and what its worker is told of them.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::attachment::{ATTACHED, Attachment};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;
use serde_json::{Value, json};

use crate::limits;

/// How many a brief or a message names.
const LISTED: usize = 30;
const NOTE: &str = "These came with the request, and are in working_directory. Git ignores their folder, and it may not be \
    committed: copy one out if the task needs it changed or in the repository.";

pub fn require_room(count: usize) -> Result<(), Error> {
    if count <= limits::ATTACHMENTS {
        return Ok(());
    }

    Err(Error::Invalid(why::too_many_attachments(limits::ATTACHMENTS)))
}

/// They come with the worker's next prompt. The caller saves the Ticket.
pub fn add(ticket: &mut Ticket, new: &[Attachment]) -> Result<(), Error> {
    let (prompt, all) = (ticket.state.prompts.sent + 1, &mut ticket.state.attachments);
    for attachment in new {
        let name = free_name(all, attachment);
        all.retain(|earlier| earlier.name != name);
        all.push(Attachment { name, prompt, ..attachment.clone() });
    }
    // Those of earlier work make room, oldest first.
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
    let all = ticket.state.attachments.iter();
    let paths =
        all.filter(|each| each.prompt > ticket.state.prompts.sent && new.iter().any(|it| it.content == each.content));
    Ok(format!("{text}\n\nAttached, in your working directory: {}", json!(listed(paths))))
}

/// A Ticket that does the same task again gets them as new. One that goes on from it only has them at hand.
pub fn inherit(ticket: &mut Ticket, predecessor: &Ticket, is_same_task: bool) {
    let inherited = |each: &Attachment| Attachment { prompt: each.prompt.min(is_same_task.into()), ..each.clone() };
    ticket.state.attachments = predecessor.state.attachments.iter().map(inherited).collect();
}

/// What stands for their contents, whenever they were stored.
pub fn digests(attachments: &[Attachment]) -> String {
    attachments.iter().map(digest).collect()
}

fn digest(attachment: &Attachment) -> &str {
    attachment.content.as_str().rsplit('/').next().unwrap_or_default()
}

/// `removed` are no longer stored.
pub fn in_brief(ticket: &Ticket, removed: &[Attachment]) -> Option<Value> {
    let all = Some(&ticket.state.attachments).filter(|all| !all.is_empty())?;
    let mut part = json!({"files": listed(all.iter().filter(|each| !removed.contains(each))), "note": NOTE});
    if !removed.is_empty() {
        let note = "These are no longer stored. If one is missing and you need it, report \"blocked\" and ask for it.";
        part["removed"] = json!({"files": listed(removed.iter()), "note": note});
    }
    Some(part)
}

/// The paths of the latest.
pub fn listed<'a>(attachments: impl Iterator<Item = &'a Attachment>) -> Vec<String> {
    let mut paths: Vec<_> = attachments.map(Attachment::path).collect();
    let more = paths.drain(..paths.len().saturating_sub(LISTED)).count();
    paths.extend((more > 0).then(|| format!("and {more} more in {ATTACHED}/")));
    paths
}

/// The same file under the same name keeps its place. Some file systems do not tell upper from lower case.
fn free_name(all: &[Attachment], new: &Attachment) -> String {
    let others: Vec<_> = all.iter().map(|each| (each.name.to_lowercase(), digest(each) == digest(new))).collect();
    let (mut path, mut parts) = (String::new(), new.name.split('/').peekable());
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
