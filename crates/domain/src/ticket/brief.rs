//! The brief: what a worker is told at the start of each round. Its size is bounded, so it is never spilled.

use std::collections::BTreeMap;

use concierge_ports::records::attachment::Attachment;
use concierge_ports::records::checkout::{Base, Checkout, FOR_OPERATOR, Project, branch_of};
use concierge_ports::records::content::Message;
use concierge_ports::records::ids::{BlobId, CommitId, MessageId, TicketId};
use concierge_ports::records::report::Report;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::{self, Locale, Why};
use serde::Serialize;
use serde_json::{Value, json};

use crate::change::result;
use crate::reference::Reference;
use crate::text::{self, fence};
use crate::ticket::{attached, filing, goal, goal_brief, reports, scheduled};

/// How many of the latest messages a brief lists.
pub const MESSAGES: u32 = 50;
/// How many of a predecessor's latest reports a brief lists.
pub const REPORTS: u32 = 3;
const RECENT: usize = 6;
const RECENT_CHARS: usize = 400;
const EARLIER_CHARS: usize = 80;

const RULES: [fn() -> Why; 8] = [
    why::rule_one_task,
    why::rule_report,
    why::rule_ending,
    why::rule_evidence,
    why::rule_later_messages,
    why::rule_shortened,
    why::rule_no_dialogs,
    why::rule_short_summaries,
];

/// A planner ends with its plan and leaves no files, so the rules on reports and evidence would mislead it.
const PLANNER_RULES: [fn() -> Why; 4] =
    [why::rule_one_task, why::rule_later_messages, why::rule_shortened, why::rule_no_dialogs];

/// What a brief needs beyond the Ticket's row.
#[derive(Default)]
pub struct Background {
    pub directory: String,
    /// The latest messages, oldest first.
    pub messages: Vec<Message>,
    /// The summaries of the spilled request and messages.
    pub summaries: BTreeMap<BlobId, String>,
    /// The report that asked, for each message that is an answer.
    pub questions: BTreeMap<MessageId, Report>,
    pub predecessor: Option<(Ticket, Vec<Report>)>,
    /// The Tickets that it comes after, each with its directory.
    pub after: Vec<(Ticket, String)>,
    pub project: Option<Project>,
    /// The goal that it works for.
    pub goal: Option<Ticket>,
    /// For a planner: the projects that its steps may name.
    pub projects: Vec<String>,
    /// The operator's notes that apply to it.
    pub notes: Vec<String>,
    /// The earlier runs of the Ticket's schedule.
    pub earlier_runs: Vec<Ticket>,
    /// The inherited attachments that `gc` has removed from the store.
    pub removed_attachments: Vec<Attachment>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Brief<'a> {
    /// This comes first, so that the briefs of one project begin alike for the provider's cache.
    operator_notes: Option<Value>,
    ticket_id: &'a TicketId,
    title: &'a str,
    role: &'static str,
    working_directory: &'a str,
    task: String,
    task_ref: Option<String>,
    attachments: Option<Value>,
    #[serde(flatten)]
    resumption: Option<Value>,
    left_behind: Option<String>,
    continues: Option<Value>,
    after: Option<Vec<Value>>,
    goal: Option<Value>,
    schedule: Option<Value>,
    project: Option<Value>,
    review: Option<String>,
    #[serde(flatten)]
    reopening: Option<Value>,
    recent_messages: Vec<Line<'a>>,
    earlier_messages: Vec<Line<'a>>,
    all_messages: Option<String>,
    operator_instructions: Option<String>,
    rules: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Line<'a> {
    id: &'a MessageId,
    role: &'a str,
    at: Timestamp,
    in_answer_to: Option<Value>,
    text: Option<String>,
    summary: Option<String>,
    read: Option<String>,
}

/// Whether the worker has had a brief. On a project the count of rounds cannot tell, since a round begins with the
/// clone.
pub fn has_been_briefed(ticket: &Ticket) -> bool {
    if ticket.state.checkout.is_some() { ticket.state.prompts.brief > 0 } else { ticket.rounds > 0 }
}

pub fn compose(ticket: &Ticket, background: &Background) -> String {
    let locale = text::ticket_locale(ticket);
    let say = |why: Why| why.words(locale);
    let request = filing::request_id(&ticket.id);
    let follow_ups: Vec<_> = background.messages.iter().filter(|message| message.id != request).collect();
    let (earlier, recent) = follow_ups.split_at(follow_ups.len().saturating_sub(RECENT));
    let (task, task_ref) = match ticket.spilled_intent() {
        Some(blob) if background.summaries.contains_key(&blob) => {
            (background.spilled(&blob, locale), Some(Reference::Blob(blob)))
        }
        Some(_) => (ticket.title.clone(), Some(Reference::Message(request))),
        None => (ticket.intent.clone(), None),
    };
    let brief = Brief {
        operator_notes: (!background.notes.is_empty())
            .then(|| json!({"note": say(why::brief_notes()), "notes": background.notes})),
        ticket_id: &ticket.id,
        title: &ticket.title,
        role: "worker",
        working_directory: &background.directory,
        task,
        task_ref: task_ref.map(|reference| reference.to_string()),
        attachments: attached::in_brief(ticket, &background.removed_attachments),
        resumption: has_been_briefed(ticket).then(|| {
            let state = ticket.last_report_state.map_or("unknown", Into::into);
            let note = say(why::brief_resumed());
            json!({"resumed": true, "note": note, "previous_report_state": state, "rounds_so_far": ticket.rounds})
        }),
        continues: background
            .predecessor
            .as_ref()
            .map(|(predecessor, reports)| continues(ticket, predecessor, reports)),
        left_behind: ticket.state.left_behind.as_ref().map(|why| why.words(locale)),
        after: (!background.after.is_empty()).then(|| background.after.iter().map(earlier_work).collect()),
        goal: goal_brief::compose(ticket, background.goal.as_ref(), &background.projects),
        schedule: scheduled::for_brief(ticket, &background.earlier_runs),
        project: ticket.state.checkout.as_ref().map(|checkout| project(ticket, checkout, background)),
        review: (ticket.state.review.is_wanted(background.project.as_ref())
            && !goal::is_step(ticket)
            && !goal::is_planning(ticket))
        .then(|| say(why::brief_review())),
        reopening: ticket.reopened_from.as_ref().map(|old| match ticket.leads.as_slice() {
            [] => json!({"reopened_from": old}),
            leads => json!({"reopened_from": old, "unverified_leads": leads, "leads_note": say(why::brief_leads())}),
        }),
        recent_messages: recent
            .iter()
            .enumerate()
            .map(|(index, message)| background.recent_line(message, index + 1 == recent.len(), locale))
            .collect(),
        earlier_messages: earlier.iter().map(|message| background.earlier_line(message)).collect(),
        all_messages: (background.messages.len() >= MESSAGES as usize)
            .then(|| Reference::Thread(ticket.thread_key.clone()).to_string()),
        operator_instructions: follow_ups
            .iter()
            .any(|message| message.role == "operator")
            .then(|| say(why::brief_operator_messages())),
        rules: if goal::is_planning(ticket) { &PLANNER_RULES[..] } else { &RULES }
            .iter()
            .map(|rule| say(rule()))
            .collect(),
    };
    let mut brief = json!(brief);
    if let Some(marker) = fence::title_note(ticket) {
        brief["external_input"] = true.into();
        brief["title_note"] = marker.into();
        brief["note"] = brief.get("note").cloned().unwrap_or(marker.into());
    }
    format!("{brief:#}")
}

/// The command that moves the commits after `behind` onto the base. A rebase starts after one commit only, so the
/// command first makes one that has them all as parents.
pub fn rebase_command(Base { commit: tip, .. }: &Base, behind: &[CommitId]) -> String {
    let parents: String = behind.iter().map(|commit| format!(" -p {commit}")).collect();
    format!("git fetch origin {tip} && git rebase --onto {tip} $(git commit-tree -m Base -p {tip}{parents} {tip}:)")
}

fn project(ticket: &Ticket, checkout: &Checkout, background: &Background) -> Value {
    let locale = text::ticket_locale(ticket);
    let say = |why: Why| why.words(locale);
    let base = checkout.base.as_ref().map(|base| &base.name);
    if goal::is_planning(ticket) {
        let check = background.project.as_ref().and_then(|config| config.check.as_ref());
        return json!({"name": checkout.project, "base": base, "check": check});
    }
    let note = say(why::brief_project());
    let mut project = json!({"name": checkout.project, "branch": branch_of(&ticket.id), "base": base, "note": note});
    if let Some(config) = &background.project {
        for (key, command, note) in
            [("setup", &config.setup, why::brief_setup()), ("check", &config.check, why::brief_check())]
        {
            if let Some(command) = command {
                project[key] = json!({"command": command, "note": say(note)});
            }
        }
        if !config.protect.is_empty() || config.setup.is_some() || config.check.is_some() {
            project["protected"] = json!({"files": config.protect, "note": say(why::brief_protected())});
        }
    }
    project["for_operator"] = say(why::brief_for_operator(FOR_OPERATOR)).into();
    project["ports"] = say(why::brief_ports()).into();
    project["landing"] = say(why::brief_landing()).into();
    if let Some(base) = checkout.base.as_ref().filter(|_| ticket.state.resolves.is_some() || checkout.merges_base) {
        project["merge_base_with"] = match &checkout.leaves_behind[..] {
            [] => format!("git pull --no-rebase --no-edit origin {}", base.commit).into(),
            behind => rebase_command(base, behind).into(),
        };
    }
    if let Some(from) = checkout.from.as_ref().filter(|from| from.ticket != ticket.id) {
        project["starts_from"] = say(why::brief_starts_from(&from.ticket)).into();
    }
    if !checkout.beside.is_empty() {
        // Merging a branch from another base would bring all of that base along.
        let key = if checkout.from.is_some() { "branches_to_merge" } else { "earlier_branches_on_another_base" };
        project[key] = checkout.beside.iter().map(|each| branch_of(&each.ticket)).collect();
    }
    if !checkout.changed_by_setup.is_empty() {
        project["changed_by_setup"] =
            json!({"files": checkout.changed_by_setup, "note": say(why::brief_changed_by_setup())});
    }
    if let Some(opened) = &checkout.pull_request {
        project["pull_request"] = say(why::brief_own_pull_request(&opened.url)).into();
    } else if let Some(theirs) = &checkout.theirs {
        let then = if theirs.is_review { why::brief_commit_nothing() } else { why::brief_add_commits() };
        let diff = format!("git diff origin/{}...HEAD", theirs.base);
        project["pull_request"] = say(why::brief_their_pull_request(diff, then)).into();
    } else if background.project.as_ref().is_some_and(|config| config.pull_requests) && checkout.goal_branch.is_none() {
        project["pull_request"] = say(why::brief_new_pull_request()).into();
    }
    project
}

fn earlier_work((ticket, directory): &(Ticket, String)) -> Value {
    json!({
        "ticket_id": ticket.id,
        "report": reports::last(ticket).map(|report| text::clip(&report.summary, RECENT_CHARS)),
        "read": Reference::Report(ticket.id.clone(), None).to_string(),
        "directory": directory,
        "branch": result::branch(ticket).map(|_| branch_of(&ticket.id)),
    })
}

fn continues(ticket: &Ticket, predecessor: &Ticket, reports: &[Report]) -> Value {
    let line = |report: &Report, number| {
        let read = Reference::Report(predecessor.id.clone(), number).to_string();
        json!({"state": report.state, "summary": text::clip(&report.summary, RECENT_CHARS), "read": read})
    };
    let mut lines: Vec<_> = reports.iter().map(|report| line(report, Some(report.number))).collect();
    if lines.is_empty() {
        // The JavaScript plugin kept only the last report.
        lines.extend(reports::last(predecessor).map(|report| line(&report, None)));
    }
    let note = match ticket.state.checkout {
        Some(_) => why::brief_builds_on_work(),
        None => why::brief_builds_on_files(),
    };
    json!({
        "ticket_id": predecessor.id,
        "title": predecessor.title,
        "title_note": fence::title_note(predecessor),
        "status": predecessor.status(),
        "read": Reference::ticket(&predecessor.id).to_string(),
        "reports": lines,
        "note": note.words(text::ticket_locale(ticket)),
    })
}

impl Background {
    fn spilled(&self, blob: &BlobId, locale: Locale) -> String {
        why::spilled_text(self.summaries.get(blob).map_or("", String::as_str)).words(locale)
    }

    /// The newest message is most often the answer that the worker waited for, so it is not shortened.
    fn recent_line<'a>(&self, message: &'a Message, newest: bool, locale: Locale) -> Line<'a> {
        let whole = message.text.as_deref().unwrap_or_default();
        let (text, read) = match &message.blob_id {
            Some(blob) => (self.spilled(blob, locale), Some(Reference::Blob(blob.clone()))),
            None if newest || !text::exceeds(whole, RECENT_CHARS) => (whole.to_owned(), None),
            None => (text::clip(whole, RECENT_CHARS), Some(Reference::Message(message.id.clone()))),
        };
        Line { text: Some(text), read: read.map(|reference| reference.to_string()), ..self.line(message, RECENT_CHARS) }
    }

    fn earlier_line<'a>(&self, message: &'a Message) -> Line<'a> {
        let spilled = message.blob_id.as_ref().and_then(|blob| self.summaries.get(blob));
        let summary = text::summarize(spilled.or(message.text.as_ref()).map_or("", String::as_str), EARLIER_CHARS);
        let read = Reference::Message(message.id.clone()).to_string();
        Line { summary: Some(summary), read: Some(read), ..self.line(message, EARLIER_CHARS) }
    }

    /// A message's line, with the question that it answers. An answer such as "the second one" means nothing without
    /// that.
    fn line<'a>(&self, message: &'a Message, question_chars: usize) -> Line<'a> {
        let in_answer_to = self.questions.get(&message.id).map(
            |question| json!({"question": text::clip(&question.summary, question_chars), "read": message.request_id}),
        );
        let Message { id, role, created_at, .. } = message;
        Line { id, role, at: *created_at, in_answer_to, text: None, summary: None, read: None }
    }
}

/// The report whose question that message answers.
pub fn question_of(message: &Message) -> Option<(TicketId, u32)> {
    match message.request_id.as_ref()?.parse() {
        Ok(Reference::Report(ticket, Some(number))) => Some((ticket, number)),
        _ => None,
    }
}
