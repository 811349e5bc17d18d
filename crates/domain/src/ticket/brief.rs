//! The brief: what a worker is told at the start of each round. Its size is bounded, so it is never spilled.

use std::collections::BTreeMap;

use concierge_ports::records::attachment::Attachment;
use concierge_ports::records::checkout::{Base, Checkout, FOR_OPERATOR, Project, branch_of};
use concierge_ports::records::content::Message;
use concierge_ports::records::ids::{BlobId, MessageId, TicketId};
use concierge_ports::records::report::Report;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::Why;
use serde::Serialize;
use serde_json::{Value, json};

use crate::change::result;
use crate::reference::Reference;
use crate::text::{self, fence};
use crate::ticket::{attached, filing, reports, scheduled};

const NEW_PULL_REQUEST: &str = "With \"done\", `title` names the change, and your summary becomes its description. If the \
    repository has a pull request template, as in .github/, write the summary in that form.";
/// How many of the latest messages a brief lists.
pub const MESSAGES: u32 = 50;
/// How many of a predecessor's latest reports it lists.
pub const REPORTS: u32 = 3;
const RECENT: usize = 6;
const RECENT_CHARS: usize = 400;
const EARLIER_CHARS: usize = 80;

const RULES: [&str; 8] = [
    "Do this one task, in working_directory. Nobody reads your chat, so do not address the operator.",
    "superagent_report is the only exit. Send state \"progress\" in the same step as your first real tool call, and \
     likewise at each milestone. Spend no step on it alone.",
    "End with \"done\", \"failed\", or \"blocked\" with your question. Files without a report are not done.",
    "In \"done\", name checkable evidence: put the files you made in `evidence`, and say how you checked them.",
    "Later operator messages override the task.",
    "Where a text is shortened, read the reference beside it with superagent_read before you act.",
    "You cannot get approvals or ask in a dialog. If you need either, report \"blocked\".",
    "Keep summaries short. Long output belongs in a file.",
];

const RESUMED: &str = "You have worked on this Ticket before, and may have been interrupted in the middle of a command. \
    Check what you already did before you repeat anything, then go on.";

const PROJECT: &str = "working_directory is your own clone. Commit all your work on this branch, and do not push. \
    \"done\" is refused while anything is uncommitted. If the task needs no change, commit nothing. \
    Commit no secret, not even for a moment. \
    A message that arrives after \"done\" ends its check, so report again afterwards.";

const LANDING: &str = "You cannot merge into the base: nothing that you do in your clone moves it. The operator has \
    your branch landed after \"done\". Never say that your work is merged or landed. If merging it is all that you were \
    asked for, report \"failed\" and say that the operator has to land the Ticket.";

const CHECK: &str = "\"done\" runs this on your last commit in a fresh copy, which has none of your ignored files, \
    and comes back to you if any line or pipe of it fails, or it changes a tracked file. Run it yourself first, as \
    `set -eo pipefail` would.";

const PROTECTED: &str = "These files judge your work, as do the scripts that setup and check run and their entries in a \
    manifest. If you change one, the operator is warned, and has to land your work.";

const SETUP: &str = "This has run in your clone already. It runs again before each check, so whatever you install must \
    be recorded in files that it reads.";

const PORTS: &str =
    "Other workers share this machine. The ports from $CONCIERGE_PORT to $CONCIERGE_LAST_PORT are yours.";

const CHANGED_BY_SETUP: &str = "These are not your changes, so git ignores the new ones, and the others until you change \
    them. If the task needs one committed as it is, stage it with `git adopt PATH`.";

const REVIEW: &str = "After \"done\", a reviewer who sees none of your chat compares your work with the task, and looks for \
    weakened tests. Its findings come back to you.";

const LEADS: &str = "These are guesses, not facts. Reproduce one before you rely on it.";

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
    /// Of its schedule.
    pub earlier_runs: Vec<Ticket>,
    /// Those that it has inherited, and that `gc` has removed from the store.
    pub removed_attachments: Vec<Attachment>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct Brief<'a> {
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
    schedule: Option<Value>,
    project: Option<Value>,
    review: Option<&'static str>,
    #[serde(flatten)]
    reopening: Option<Value>,
    recent_messages: Vec<Line<'a>>,
    earlier_messages: Vec<Line<'a>>,
    all_messages: Option<String>,
    operator_instructions: Option<&'static str>,
    rules: [&'static str; RULES.len()],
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

/// On a project, a round begins with the clone, before any brief.
pub fn has_been_briefed(ticket: &Ticket) -> bool {
    if ticket.state.checkout.is_some() { ticket.state.prompts.brief > 0 } else { ticket.rounds > 0 }
}

pub fn compose(ticket: &Ticket, background: &Background) -> String {
    let request = filing::request_id(&ticket.id);
    let follow_ups: Vec<_> = background.messages.iter().filter(|message| message.id != request).collect();
    let (earlier, recent) = follow_ups.split_at(follow_ups.len().saturating_sub(RECENT));
    let (task, task_ref) = match filing::spilled_intent(ticket) {
        Some(blob) if background.summaries.contains_key(&blob) => {
            (background.spilled(&blob), Some(Reference::Blob(blob)))
        }
        Some(_) => (ticket.title.clone(), Some(Reference::Message(request))),
        None => (ticket.intent.clone(), None),
    };
    let brief = Brief {
        ticket_id: &ticket.id,
        title: &ticket.title,
        role: "worker",
        working_directory: &background.directory,
        task,
        task_ref: task_ref.map(|reference| reference.to_string()),
        attachments: attached::in_brief(ticket, &background.removed_attachments),
        resumption: has_been_briefed(ticket).then(|| {
            let state = ticket.last_report_state.map_or("unknown", Into::into);
            json!({"resumed": true, "note": RESUMED, "previous_report_state": state, "rounds_so_far": ticket.rounds})
        }),
        continues: background
            .predecessor
            .as_ref()
            .map(|(predecessor, reports)| continues(ticket, predecessor, reports)),
        left_behind: ticket.state.left_behind.as_ref().map(Why::english),
        after: (!background.after.is_empty()).then(|| background.after.iter().map(earlier_work).collect()),
        schedule: scheduled::for_brief(ticket, &background.earlier_runs),
        project: ticket.state.checkout.as_ref().map(|checkout| project(ticket, checkout, background)),
        review: ticket.state.review.is_wanted(background.project.as_ref()).then_some(REVIEW),
        reopening: ticket.reopened_from.as_ref().map(|old| match ticket.leads.as_slice() {
            [] => json!({"reopened_from": old}),
            leads => json!({"reopened_from": old, "unverified_leads": leads, "leads_note": LEADS}),
        }),
        recent_messages: recent
            .iter()
            .enumerate()
            .map(|(index, message)| background.recent_line(message, index + 1 == recent.len()))
            .collect(),
        earlier_messages: earlier.iter().map(|message| background.earlier_line(message)).collect(),
        all_messages: (background.messages.len() >= MESSAGES as usize)
            .then(|| Reference::Thread(ticket.thread_key.clone()).to_string()),
        operator_instructions: follow_ups
            .iter()
            .any(|message| message.role == "operator")
            .then_some("The messages with role \"operator\" came after the task, and override it where they differ."),
        rules: RULES,
    };
    let mut brief = json!(brief);
    if let Some(marker) = fence::title_note(ticket) {
        brief["external_input"] = true.into();
        brief["title_note"] = marker.into();
        brief["note"] = brief.get("note").cloned().unwrap_or(marker.into());
    }
    format!("{brief:#}")
}

/// Puts the commits that follow those on the base. Git takes one commit to start after, so one is made of them all.
pub fn rebase_command(Base { commit: tip, .. }: &Base, behind: &[String]) -> String {
    let parents: String = behind.iter().map(|commit| format!(" -p {commit}")).collect();
    format!("git fetch origin {tip} && git rebase --onto {tip} $(git commit-tree -m Base -p {tip}{parents} {tip}:)")
}

fn project(ticket: &Ticket, checkout: &Checkout, background: &Background) -> Value {
    let base = checkout.base.as_ref().map(|base| &base.name);
    let mut project = json!({"name": checkout.project, "branch": branch_of(&ticket.id), "base": base, "note": PROJECT});
    if let Some(config) = &background.project {
        for (key, command, note) in [("setup", &config.setup, SETUP), ("check", &config.check, CHECK)] {
            if let Some(command) = command {
                project[key] = json!({"command": command, "note": note});
            }
        }
        if !config.protect.is_empty() || config.setup.is_some() || config.check.is_some() {
            project["protected"] = json!({"files": config.protect, "note": PROTECTED});
        }
    }
    project["for_operator"] = format!(
        "Put files that are for the operator and not for the repository, such as a report, into the folder \
         {FOR_OPERATOR}/, which git ignores, and name them in `evidence`."
    )
    .into();
    project["ports"] = PORTS.into();
    project["landing"] = LANDING.into();
    if let Some(base) = checkout.base.as_ref().filter(|_| ticket.state.resolves.is_some() || checkout.merges_base) {
        project["merge_base_with"] = match &checkout.leaves_behind[..] {
            [] => format!("git pull --no-rebase --no-edit origin {}", base.commit).into(),
            behind => rebase_command(base, behind).into(),
        };
    }
    if let Some(from) = &checkout.from {
        project["starts_from"] =
            format!("the commits of {}; what it left uncommitted is only in its own directory", from.ticket).into();
    }
    if !checkout.beside.is_empty() {
        // Merging a branch from another base would bring all of that base along.
        let key = if checkout.from.is_some() { "branches_to_merge" } else { "earlier_branches_on_another_base" };
        project[key] = checkout.beside.iter().map(|each| branch_of(&each.ticket)).collect();
    }
    if !checkout.changed_by_setup.is_empty() {
        project["changed_by_setup"] = json!({"files": checkout.changed_by_setup, "note": CHANGED_BY_SETUP});
    }
    if let Some(opened) = &checkout.pull_request {
        project["pull_request"] = format!("Your commits are added to {}. Rewrite none that it has.", opened.url).into();
    } else if let Some(theirs) = &checkout.theirs {
        let then = if theirs.is_review { "Commit nothing." } else { "Add your commits, and rewrite none that it has." };
        let diff = format!("git diff origin/{}...HEAD", theirs.base);
        project["pull_request"] =
            format!("You are at the head of the pull request, whose change is `{diff}`. {then}").into();
    } else if background.project.as_ref().is_some_and(|config| config.pull_requests) {
        project["pull_request"] = NEW_PULL_REQUEST.into();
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
    json!({
        "ticket_id": predecessor.id,
        "title": predecessor.title,
        "title_note": fence::title_note(predecessor),
        "status": predecessor.status(),
        "read": Reference::ticket(&predecessor.id).to_string(),
        "reports": lines,
        "note": match ticket.state.checkout {
            Some(_) => "Build on that Ticket's work.",
            None => "Your directory starts as a copy of that Ticket's files. Build on them.",
        },
    })
}

impl Background {
    fn spilled(&self, blob: &BlobId) -> String {
        format!("(spilled) {}", self.summaries.get(blob).map_or("", String::as_str))
    }

    /// The newest message is most often the answer that the worker waited for, so it is not shortened.
    fn recent_line<'a>(&self, message: &'a Message, newest: bool) -> Line<'a> {
        let whole = message.text.as_deref().unwrap_or_default();
        let (text, read) = match &message.blob_id {
            Some(blob) => (self.spilled(blob), Some(Reference::Blob(blob.clone()))),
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

    /// A worker that has not asked the question itself could make nothing of "the second one".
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
