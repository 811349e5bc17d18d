//! What a reviewer is told. It has the request and the work, and nothing of how the worker got there.

use std::sync::LazyLock;

use concierge_ports::outbound::repositories::FileChange;
use concierge_ports::records::checkout::Checkout;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::proof::ProofFinding;
use concierge_ports::records::review::{ReviewVerdict, Submission};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Locale, Why};
use regex::Regex;

use crate::change::draft::Draft;
use crate::change::proof;
use crate::reference::Reference;
use crate::review::dossier::{self, Dossier, Part};
use crate::text;
use crate::ticket::machine::Event;
use crate::ticket::{attached, machine, reports, submission};

// How many characters each kind of section may have.
const REQUEST_ROOM: usize = 24_000;
const DIFF_ROOM: usize = 60_000;
const OTHER_ROOM: usize = 12_000;

/// What was asked of one Ticket.
pub struct Request {
    pub ticket: TicketId,
    pub task: String,
    /// Oldest first.
    pub follow_ups: Vec<String>,
}

/// What a reviewer's brief needs beyond the Ticket's row.
#[derive(Default)]
pub struct Material {
    pub directory: String,
    /// The Ticket's own, and then those of the Tickets that it builds on, nearest first.
    pub requests: Vec<Request>,
    pub check: Option<String>,
    pub notes: Vec<String>,
    /// As the base has it. It is empty if there is none.
    pub agents_file: String,
    pub changes: Vec<FileChange>,
}

struct Section {
    heading: Why,
    note: Why,
    parts: Vec<Part>,
    room: usize,
}

fn instructions(locale: Locale) -> &'static str {
    match locale {
        Locale::English => include_str!("instructions.md"),
        Locale::Chinese => include_str!("instructions.zh.md"),
    }
}

/// Stores all of the material for the reviewer to read, if the brief has no room for it.
pub fn compose(draft: &mut Draft, ticket: &mut Ticket, material: &Material) -> String {
    let locale = text::ticket_locale(ticket);
    let mut dossier = Dossier::default();
    let sections = sections(&mut dossier, ticket, material);
    let is_whole = sections.iter().all(|section| dossier::fit(&section.parts, section.room));
    let source = Reference::ticket(&ticket.id);
    let stored = (!is_whole).then(|| draft.spill(&source, &dossier.whole));
    if let Some(blob) = &stored {
        machine::apply(draft, ticket, Event::DossierStored(blob.clone()));
    }
    let shown = sections.iter().map(|Section { heading, note, parts, room }| {
        let parts = dossier::show(parts, *room, stored.as_ref(), locale);
        format!("\n## {}\n\n{}\n\n{parts}\n", heading.words(locale), note.words(locale))
    });
    let mut place = why::reviewer_directory(&material.directory).words(locale);
    if !ticket.state.attachments.is_empty() {
        let paths = serde_json::json!(attached::listed(ticket.state.attachments.iter(), locale));
        place += &why::reviewer_attachments(paths).words(locale);
    }
    // The notes are the operator's own, so they stand outside any fence, and before all that differs between Tickets.
    let listed: String = material.notes.iter().map(|note| format!("- {note}\n")).collect();
    let notes =
        format!("\n## {}\n\n{}\n\n{listed}", why::section_notes().words(locale), why::reviewer_notes().words(locale));
    [instructions(locale).into(), if listed.is_empty() { listed } else { notes }, place]
        .into_iter()
        .chain(shown)
        .collect()
}

fn sections(dossier: &mut Dossier, ticket: &Ticket, material: &Material) -> Vec<Section> {
    let Some(submission) = ticket.life.submission() else { return Vec::new() };
    let checkout = ticket.state.checkout.as_ref();
    let mut sections = requests(dossier, &material.requests);
    if !material.agents_file.trim().is_empty() {
        let parts = vec![dossier.add("the base".into(), &material.agents_file)];
        sections.push(Section {
            heading: why::section_agents_file(),
            note: why::reviewer_agents_file(),
            parts,
            room: OTHER_ROOM,
        });
    }
    sections.extend(earlier_findings(dossier, ticket));
    if material.changes.is_empty() || checkout.is_some_and(|checkout| checkout.remarks.is_no_change) {
        sections.push(answer(dossier, checkout.is_some(), submission));
    }
    sections.extend(files(dossier, ticket));
    if let Some(checkout) = checkout.filter(|_| !material.changes.is_empty()) {
        sections.push(check(dossier, checkout, material.check.as_deref(), submission));
        sections.extend(proved(dossier, ticket));
        sections.extend(diff(dossier, checkout, &material.changes, text::ticket_locale(ticket)));
    }
    sections
}

fn requests(dossier: &mut Dossier, requests: &[Request]) -> Vec<Section> {
    let mut parts_of = |Request { ticket, task, follow_ups }: &Request| {
        let mut parts = vec![dossier.add(format!("the request of {ticket}"), task)];
        parts.extend(follow_ups.iter().map(|text| dossier.add(format!("a follow-up to {ticket}"), text)));
        parts
    };
    let own = Section {
        heading: why::section_request(),
        note: why::reviewer_request(),
        parts: requests.iter().take(1).flat_map(&mut parts_of).collect(),
        room: REQUEST_ROOM,
    };
    let earlier = Section {
        heading: why::section_earlier_requests(),
        note: why::reviewer_earlier_requests(),
        parts: requests.iter().skip(1).rev().flat_map(&mut parts_of).collect(),
        room: REQUEST_ROOM,
    };
    [own, earlier].into_iter().filter(|section| !section.parts.is_empty()).collect()
}

fn earlier_findings(dossier: &mut Dossier, ticket: &Ticket) -> Option<Section> {
    let earlier = ticket.state.review.latest.as_ref();
    let earlier =
        earlier.filter(|earlier| earlier.verdict != ReviewVerdict::Approved && !earlier.findings.is_empty())?;
    let is_same = earlier.verdict == ReviewVerdict::ChangesRequested
        && earlier.commit.is_some()
        && earlier.commit == submission::commit(ticket);
    let note = why::reviewer_earlier_findings();
    let note = if is_same { why::two_sentences(note, why::reviewer_no_new_commit()) } else { note };
    Some(Section {
        heading: why::section_earlier_findings(),
        note,
        parts: vec![dossier.add("an earlier reviewer".into(), &earlier.findings.join("\n\n"))],
        room: OTHER_ROOM,
    })
}

/// The section with the worker's summary, which is the work itself if there is no diff.
fn answer(dossier: &mut Dossier, is_on_project: bool, submission: &Submission) -> Section {
    let note = if is_on_project { why::reviewer_no_change() } else { why::reviewer_no_repository() };
    let parts = vec![dossier.add("the worker's answer".into(), &submission.summary)];
    Section { heading: why::section_answer(), note, parts, room: DIFF_ROOM }
}

fn files(dossier: &mut Dossier, ticket: &Ticket) -> Option<Section> {
    let names = reports::last(ticket).map(|report| report.evidence).filter(|names| !names.is_empty())?;
    Some(Section {
        heading: why::section_files(),
        note: why::reviewer_files(),
        parts: vec![dossier.add("the worker".into(), &names.join("\n"))],
        room: OTHER_ROOM,
    })
}

fn check(dossier: &mut Dossier, checkout: &Checkout, command: Option<&str>, submission: &Submission) -> Section {
    let has_run = checkout.result.as_ref().is_some_and(|result| result.checked);
    let note = match (has_run, checkout.remarks.is_no_change) {
        (false, true) => why::reviewer_check_not_run(),
        (false, false) => why::reviewer_no_check(),
        (true, _) => why::reviewer_check_passed(),
    };
    let ran = format!("$ {}\n{}", command.unwrap_or_default(), submission.check_output);
    let parts = has_run.then(|| dossier.add("the project's check".into(), &ran)).into_iter().collect();
    Section { heading: why::section_check(), note, parts, room: OTHER_ROOM }
}

fn proved(dossier: &mut Dossier, ticket: &Ticket) -> Option<Section> {
    let found = proof::of(ticket).filter(|found| found.finding != ProofFinding::NotNeeded)?;
    let parts =
        vec![dossier.add("the project's check".into(), &proof::whole(found).words(text::ticket_locale(ticket)))];
    Some(Section { heading: why::section_proof(), note: why::reviewer_proof(), parts, room: OTHER_ROOM })
}

fn diff(dossier: &mut Dossier, checkout: &Checkout, changes: &[FileChange], locale: Locale) -> [Section; 2] {
    let is_protected = |change: &FileChange| checkout.remarks.protected.contains(&change.path);
    let mut changes: Vec<_> = changes.iter().collect();
    changes.sort_by_key(|change| (!is_protected(change), !may_judge_work(&change.path), change.patch.len()));
    let mut patches = Vec::new();
    let mut lines = Vec::new();
    for change @ FileChange { path, added, removed, patch, is_cut } in changes {
        let mut line = format!("{path}: +{added} -{removed}");
        if !patch.is_empty() {
            let part = dossier.add(format!("the diff of {path}"), patch);
            line += &format!(", offset {}", part.offset);
            patches.push(part);
        }
        if is_protected(change) {
            line = why::file_is_protected(line).words(locale);
        }
        if *is_cut {
            line = why::patch_is_cut(line).words(locale);
        }
        lines.push(line);
    }
    let base = checkout.base.as_ref().map_or("", |base| &base.commit);
    let commit = checkout.result.as_ref().map_or("", |result| &result.commit);
    let list = Section {
        heading: why::section_changed_files(),
        note: why::reviewer_changed_files(lines.len(), base, commit),
        parts: vec![dossier.add("git".into(), &lines.join("\n"))],
        room: OTHER_ROOM,
    };
    [list, Section { heading: why::section_diff(), note: why::reviewer_diff(), parts: patches, room: DIFF_ROOM }]
}

/// Guesses whether a file is a test or a build setting. This only decides what a long diff shows first.
fn may_judge_work(path: &str) -> bool {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"test|spec|check|lint|\.snap$|config\.|^\.|\.(?:sh|toml|cfg|ini|gradle|kts|mk)$|",
            r"(?:^|/)(?:package\.json|makefile|justfile|rakefile|pom\.xml|cmakelists\.txt|ci/)",
        ))
    });
    NAMES.is_match(&path.to_ascii_lowercase())
}
