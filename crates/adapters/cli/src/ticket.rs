//! `concierge ticket`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Subcommand;
use clap::builder::PossibleValuesParser;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::commands::{Commands, TicketFilter, awaitable};
use concierge_ports::inbound::tools::{Control, ControlAction, Reopen};
use concierge_ports::inbound::views::answers::{TicketDetail, TicketView};
use concierge_ports::inbound::views::state::State;
use concierge_ports::records::attachment::FileSource;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::FollowUp;
use concierge_ports::records::review::Opinion;
use concierge_ports::records::ticket::{Permission, Status};
use concierge_ports::store::board::Slice;
use concierge_ports::why::Why;
use serde_json::json;
use strum::VariantNames;

use super::output::{Output, cost, fields, listed, section, table, time, tokens};
use super::{Installation, code, follow, goal, isolation, landing, plan, preview, proof, result, revisions, state};
use crate::follow::Outcome;
use crate::user_file::{given_file, text_or_input};
use crate::{filing, logs, page, several};

#[derive(Subcommand)]
pub enum Command {
    /// File a request as a new Ticket
    Add(Box<filing::Arguments>),
    /// List Tickets, newest first
    List {
        /// Only those with this status, or in this state
        #[arg(long, value_parser = statuses_and_states())]
        status: Option<String>,
        /// Only those with all these words in their id, title, request, failure or last report
        #[arg(long, value_name = "WORDS")]
        search: Option<String>,
        /// Only those changed since a date, today, yesterday, or days ago such as 7d
        #[arg(long, value_name = "DAY")]
        since: Option<String>,
        /// Only those of this project
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        /// Only those that wait for you, for a slot, or for that hold or step
        #[arg(long, value_name = "WHAT", value_parser = PossibleValuesParser::new(awaitable()))]
        waits_for: Option<String>,
        /// How many to show
        #[arg(long, value_name = "N", default_value_t = 100)]
        limit: u32,
        /// How many to skip
        #[arg(long, value_name = "N", default_value_t = 0)]
        offset: u32,
    },
    /// Show a Ticket with its reports, messages and timeline
    Show { id: String },
    /// Open a Ticket's page in your browser, and print its link
    Open { id: String },
    /// Wait until a Ticket ends, lands or needs you. Exit 0 if it is done, 3 if it needs you, or else 1
    Wait { id: String },
    /// Print a Ticket's timeline
    Logs {
        id: String,
        /// Go on until it ends or lands, with its setup's and checks' output
        #[arg(long, short)]
        follow: bool,
    },
    #[command(flatten)]
    Result(result::Command),
    /// Send a follow-up, or the answer to a worker's question
    Send {
        id: String,
        /// The message, or - for standard input
        text: String,
        /// Copy this file or folder to the worker (repeatable)
        #[arg(long = "file", value_name = "PATH", value_parser = given_file)]
        files: Vec<FileSource>,
    },
    /// Stop a Ticket for good
    Cancel {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        #[arg(long)]
        reason: Option<String>,
    },
    /// Give a failed, cancelled or reverted Ticket to a fresh worker
    Reopen {
        id: String,
        /// A guess at what went wrong (repeatable)
        #[arg(long = "lead", value_name = "TEXT")]
        leads: Vec<String>,
        /// Replaces the original request
        #[arg(long)]
        task: Option<String>,
        /// Another model, or a list `a,b` from cheap to strong
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
    },
    /// File a follow-up that a Ticket's worker has suggested
    FollowUp {
        id: String,
        /// Its number in `ticket show`, if there are several
        number: Option<usize>,
    },
    /// Change an open Ticket's model, or its list `a,b` of models
    Model { id: String, name: String },
    /// Deliver work that a review holds back, or that changes CI definitions
    Accept {
        id: String,
        /// For a change to CI definitions: the commit that you have read
        commit: Option<String>,
    },
    /// Show a goal's plan, or change the one that waits for approval
    Plan {
        id: String,
        #[command(flatten)]
        changes: plan::Changes,
    },
    /// Approve a goal's plan, which files its steps
    Approve {
        id: String,
        /// Approve it only if this is still its revision
        #[arg(long, value_name = "N")]
        revision: Option<u32>,
        /// Leave this step out (repeatable)
        #[arg(long, value_name = "STEP")]
        drop: Vec<String>,
    },
    /// Let a goal go on without the step that has this Ticket
    Skip { id: String },
    /// Put a Ticket's result on its base, through the project's merge queue
    Land {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Land it on this branch, in place of its base
        #[arg(long, value_name = "BRANCH")]
        onto: Option<String>,
        /// Wait, and exit 0 once landed, 3 if you are needed, or else 1
        #[arg(long)]
        wait: bool,
    },
    /// Give a Ticket's result up. Its branch stays
    Discard {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        #[arg(long)]
        reason: Option<String>,
    },
    /// Take a landed result off its base again, through the merge queue
    Revert {
        id: String,
        #[arg(long)]
        reason: Option<String>,
        /// Wait, and exit 0 once landed, 3 if you are needed, or else 1
        #[arg(long)]
        wait: bool,
    },
    /// Run a result with its project's `preview` command, and print the link
    Preview {
        id: String,
        /// Stop the preview instead
        #[arg(long)]
        stop: bool,
    },
    /// Put a result's commit in a worktree of your own, and print its path
    Checkout {
        id: String,
        /// Where the worktree goes [default: beside the repository]
        #[arg(value_name = "DIR", value_parser = |path: &str| std::path::absolute(path))]
        directory: Option<PathBuf>,
    },
    /// Take a failure off the attention list
    Dismiss {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Raise one Ticket's permission, or let it reach more than its sandbox does
    Grant {
        id: String,
        /// workspace-write or danger-full-access
        #[arg(value_parser = code::<Permission>)]
        permission: Option<Permission>,
        #[command(flatten)]
        grants: isolation::Grants,
    },
}

fn statuses_and_states() -> PossibleValuesParser {
    let states = State::VARIANTS.iter().filter(|state| !Status::VARIANTS.contains(state));
    PossibleValuesParser::new(Status::VARIANTS.iter().chain(states).copied())
}

impl Command {
    /// Each argument that names a Ticket. A command that takes several resolves them one by one, so that it can go on.
    fn ids(&mut self) -> Vec<&mut String> {
        match self {
            Self::Add(arguments) => arguments.ids(),
            Self::List { .. }
            | Self::Cancel { .. }
            | Self::Land { .. }
            | Self::Discard { .. }
            | Self::Dismiss { .. } => Vec::new(),
            Self::Result(command) => vec![command.id()],
            Self::Show { id }
            | Self::Wait { id }
            | Self::Logs { id, .. }
            | Self::Send { id, .. }
            | Self::Reopen { id, .. }
            | Self::FollowUp { id, .. }
            | Self::Model { id, .. }
            | Self::Accept { id, .. }
            | Self::Plan { id, .. }
            | Self::Approve { id, .. }
            | Self::Skip { id }
            | Self::Revert { id, .. }
            | Self::Preview { id, .. }
            | Self::Checkout { id, .. }
            | Self::Open { id }
            | Self::Grant { id, .. } => vec![id],
        }
    }
}

async fn show_outcome(
    core: &dyn Commands,
    (id, outcome): (TicketId, Outcome),
    output: Output,
) -> anyhow::Result<ExitCode> {
    output.print(&core.ticket_detail(&id).await?, after_waiting).map(|()| outcome.into())
}

/// Orders all the results before it waits for any, so that the merge queue can check them together.
async fn land(
    installation: &Installation,
    ids: Vec<String>,
    onto: Option<&str>,
    waits: bool,
    output: Output,
) -> anyhow::Result<ExitCode> {
    let core = &*installation.core;
    let orders = several::each(core, ids, async |id| Ok(core.request_landing(&id, onto).await?)).await;
    if !waits {
        return several::print(orders, output, |queued| with_engine_note(installation, &queued.message))
            .map(Into::into);
    }
    for queued in orders.iter().filter_map(|(_, order)| order.as_ref().ok()) {
        let is_queued = queued.ticket.as_ref().filter(|ticket| ticket.state == State::Landing);
        let told =
            is_queued.map_or_else(|| queued.message.clone(), |ticket| format!("Waiting for {} to land.", ticket.id));
        eprintln!("{}", with_engine_note(installation, &told));
    }
    let mut worst = Outcome::Succeeded;
    let mut shown = Vec::new();
    for (written, order) in orders {
        let ended = async {
            let ticket = order?.ticket.context("the order names no Ticket")?;
            let (id, outcome) = follow::wait_for_landing(core, ticket.id).await?;
            worst = worst.max(outcome);
            anyhow::Ok(core.ticket_detail(&id).await?)
        };
        shown.push((written, ended.await));
    }
    Ok(several::print(shown, output, after_waiting)?.max(worst).into())
}

/// Adds to a message about the merge queue that nothing moves there, if that is so.
fn with_engine_note(installation: &Installation, message: &str) -> String {
    let note = if installation.place.is_engine_running() { "" } else { " The Harness is not running." };
    format!("{message}{note}")
}

pub async fn run(installation: &Installation, mut command: Command, output: Output) -> anyhow::Result<ExitCode> {
    let core = &*installation.core;
    for id in command.ids() {
        *id = core.resolve_id(id).await?.0;
    }
    let outcome = match command {
        Command::Add(arguments) => match filing::run(installation, *arguments, output).await? {
            Some(ended) => return show_outcome(core, ended, output).await,
            None => Ok(()),
        },
        Command::List { status, search, since, project, waits_for, limit, offset } => {
            let state = status.as_ref().and_then(|name| name.parse::<State>().ok());
            let status = status.and_then(|name| name.parse::<Status>().ok());
            // A few words name both a status and a state. The status covers more Tickets.
            let state = state.filter(|_| status.is_none());
            let words = search.unwrap_or_default();
            let filter =
                TicketFilter { status, state, words, since, project, waits_for, slice: Slice { offset, limit } };
            output.print(&core.find_tickets(filter).await?, |tickets| list(tickets))
        }
        Command::Wait { id } => return show_outcome(core, follow::wait(core, id.into()).await?, output).await,
        Command::Logs { id, follow } => logs::run(core, &id.into(), follow, output).await,
        Command::Open { id } => page::open(installation, &id.into(), output).await,
        Command::Show { id } => output.print(&core.ticket_detail(&id.into()).await?, detail),
        Command::Result(command) => result::run(core, command, output).await,
        Command::Send { id, text, files } => {
            let sent = core.send(&Caller::Operator, &id.into(), &text_or_input(text)?, &files).await?;
            output.print(&sent, |sent| format!("Sent to {}, which is {}.", sent.ticket.id, state::of(&sent.ticket)))
        }
        Command::Cancel { ids, reason } => return control_each(core, ControlAction::Cancel, ids, reason, output).await,
        Command::Model { id, name } => {
            output.print(&core.set_model(&id.into(), &name).await?, |done| done.message.clone())
        }
        Command::Accept { id, commit } => {
            let accept = Control { commit, ..Control::new(ControlAction::Accept, Some(id.into())) };
            output.print(&core.control(&Caller::Operator, accept).await?, |done| done.message.clone())
        }
        Command::Plan { id, changes } => plan::run(core, &id.into(), changes, output).await,
        Command::Approve { id, revision, drop } => {
            let id = TicketId::from(id);
            let approve = Control { revision, drop, ..Control::new(ControlAction::Approve, Some(id.clone())) };
            plan::approve(core, &id, approve, output).await
        }
        Command::Skip { id } => control(installation, ControlAction::Skip, Some(id), output).await,
        Command::Land { ids, onto, wait } => return land(installation, ids, onto.as_deref(), wait, output).await,
        Command::Revert { id, reason, wait } => {
            let revert = Control { reason, ..Control::new(ControlAction::Revert, Some(id.into())) };
            let filed = core.control(&Caller::Operator, revert).await?;
            let told = with_engine_note(installation, &filed.message);
            if let Some(revert) = filed.ticket.as_ref().filter(|_| wait) {
                eprintln!("{told}");
                return show_outcome(core, follow::wait_for_landing(core, revert.id.clone()).await?, output).await;
            }
            output.print(&filed, |_| told.clone())
        }
        Command::Preview { id, stop: false } => preview::start(installation, id.into(), output).await,
        Command::Preview { id, stop: true } => {
            output.print(&core.end_preview(&id.into()).await?, |done| done.message.clone())
        }
        Command::Checkout { id, directory } => {
            let directory = directory.as_deref().map(|path| path.to_str().context("the directory's path is not UTF-8"));
            let path = core.check_out_result(&id.into(), directory.transpose()?).await?;
            output.print_bare(&json!({"path": path}), &path)
        }
        Command::Discard { ids, reason } => {
            return control_each(core, ControlAction::Discard, ids, reason, output).await;
        }
        Command::Dismiss { ids } => return control_each(core, ControlAction::Dismiss, ids, None, output).await,
        Command::Reopen { id, leads, task, model } => {
            let reopened = core.reopen(&Caller::Operator, Reopen { ticket_id: id.into(), leads, task, model }).await?;
            output.print(&reopened, |reopened| reopened.message.clone())
        }
        Command::FollowUp { id, number } => {
            let follow_up = Control { number, ..Control::new(ControlAction::FollowUp, Some(id.into())) };
            output.print(&core.control(&Caller::Operator, follow_up).await?, |done| done.message.clone())
        }
        Command::Grant { id, permission, grants } => {
            isolation::give(core, &id.into(), permission, grants, output).await
        }
    };
    outcome.map(|()| ExitCode::SUCCESS)
}

pub async fn control(
    installation: &Installation,
    action: ControlAction,
    id: Option<String>,
    output: Output,
) -> anyhow::Result<()> {
    let mut control = Control::new(action, None);
    if let Some(id) = id {
        control.ticket_id = Some(installation.core.resolve_id(&id).await?);
    }
    output.print(&installation.core.control(&Caller::Operator, control).await?, |done| done.message.clone())
}

pub async fn control_each(
    core: &dyn Commands,
    action: ControlAction,
    ids: Vec<String>,
    reason: Option<String>,
    output: Output,
) -> anyhow::Result<ExitCode> {
    let answers = several::each(core, ids, async |id| {
        let control = Control { reason: reason.clone(), ..Control::new(action, Some(id)) };
        Ok(core.control(&Caller::Operator, control).await?)
    });
    several::print(answers.await, output, |done| done.message.clone()).map(Into::into)
}

fn list(tickets: &[TicketView]) -> String {
    if tickets.is_empty() {
        return "No Tickets.".into();
    }
    let row = |ticket: &TicketView| {
        let TicketView { id, project, cost, title, .. } = ticket;
        let check = format!("{}{}", listed(ticket.check), proof::marks(ticket.proof.as_ref()));
        [
            id.to_string(),
            state::of(ticket),
            check,
            listed(project),
            listed(cost),
            time(ticket.updated_at),
            ticket.part_of.as_ref().map_or_else(|| title.clone(), |goal| format!("{title} (for {goal})")),
        ]
    };
    let table = table(["ID", "STATE", "CHECK", "PROJECT", "COST", "UPDATED", "TITLE"], tickets.iter().map(row));
    let links = tickets.iter().filter_map(|ticket| preview::note(&ticket.id, ticket.preview.as_ref()?));
    let goals = tickets.iter().filter_map(|ticket| goal::note(&ticket.id, ticket.goal.as_ref()?));
    Vec::from_iter([table].into_iter().chain(goals).chain(links)).join("\n")
}

fn review(Opinion { verdict, summary, findings, commit, overruled }: &Opinion) -> String {
    let about = commit.as_ref().map(|commit| format!(" for {commit:.12}")).unwrap_or_default();
    let accepted = if *overruled { ", accepted by the operator" } else { "" };
    let findings: String = findings.iter().map(|finding| format!("\n- {finding}")).collect();
    format!("{verdict}{about}{accepted}: {}{findings}", summary.english())
}

fn follow_ups(ticket: &TicketView) -> Option<String> {
    let lines = ticket.follow_ups.iter().zip(1_usize..).map(|(FollowUp { text, filed_as }, number)| {
        let filed = filed_as.as_ref().map(|id| format!(" (filed as {id})")).unwrap_or_default();
        format!("{number}. {}{filed}", text.replace('\n', "\n     "))
    });
    section(format!("Suggested follow-ups. File one with `concierge ticket follow-up {} N`", ticket.id), lines)
}

/// Tests that fail without the change are good news, but their output would read as a failure of the command.
fn after_waiting(whole: &TicketDetail) -> String {
    let mut shown = whole.clone();
    if let Some(proof) = &mut shown.ticket.proof {
        proof.output = None;
    }
    detail(&shown)
}

fn detail(detail @ TicketDetail { ticket, directory, log, whole_result, .. }: &TicketDetail) -> String {
    let whole = whole_result.as_ref();
    let head = fields([
        ("Ticket", ticket.id.to_string()),
        ("Title", ticket.title.clone()),
        ("State", state::of(ticket)),
        ("Progress", listed(ticket.goal.as_ref().map(goal::progress))),
        ("Its goal", listed(&ticket.part_of)),
        ("Step", listed(ticket.waits_for)),
        ("Held because", listed(&ticket.held_because)),
        ("Check", listed(ticket.check)),
        ("Proof", listed(ticket.proof.as_ref().map(proof::describe))),
        ("Preview", listed(ticket.preview.as_ref().map(preview::describe))),
        ("You can", state::commands(ticket)),
        ("Changes protected files", listed(&ticket.protected)),
        ("Request", ticket.intent.clone()),
        ("Attached", listed(&ticket.attachments)),
        ("Project", listed(&ticket.project)),
        ("Branch", listed(&ticket.branch)),
        ("Unchecked commits", listed(&ticket.unchecked)),
        ("Pull request", listed(&ticket.pull_request)),
        ("Link", listed(&ticket.link)),
        ("Landing", listed(ticket.landing.as_ref().map(landing::describe))),
        ("Flaky check", listed(ticket.landing.as_ref().and_then(|landing| landing.flake.as_ref()))),
        ("Builds on", whole.map(revisions::builds_on).unwrap_or_default()),
        ("Built on it", whole.map(revisions::built_on_it).unwrap_or_default()),
        ("Reverts", listed(&ticket.reverts)),
        ("Its revert", listed(ticket.landing.as_ref().and_then(|landing| landing.revert.as_ref()))),
        ("Revisions", whole.map(revisions::list).unwrap_or_default()),
        ("Goes on in", listed(whole.map(|whole| &whole.newest).filter(|newest| **newest != ticket.id))),
        ("Brings up to date", listed(&ticket.resolves)),
        ("Schedule", listed(&ticket.schedule)),
        ("After", listed(&ticket.after)),
        ("Continues", listed(&ticket.continues)),
        ("Reopened from", listed(&ticket.reopened_from)),
        ("Reopened as", listed(&ticket.reopened_as)),
        ("Resumes at", listed(ticket.resumes_at.map(time))),
        ("Model", listed(&ticket.model)),
        ("Took over from", listed(&ticket.earlier_models)),
        ("Next models", listed(ticket.stronger_models.iter().filter(|_| ticket.ended_at.is_none()))),
        ("Tokens", tokens(ticket.tokens)),
        ("Cost", cost(ticket.cost.as_ref())),
        ("Cost of the result", whole.map(|whole| revisions::total(whole, ticket)).unwrap_or_default()),
        ("Host", listed(&ticket.host)),
        ("Directory", directory.clone()),
        ("Permission", listed(ticket.permission)),
        ("Sandbox", if ticket.outside { "that of work from outside" } else { "" }.into()),
        ("Granted", listed(ticket.grants.iter().map(isolation::in_words))),
        ("Refused; to grant it", ticket.refused.join("\n")),
        ("Review", listed(ticket.review.as_ref().map(review))),
        ("Failure", listed(&ticket.failure)),
    ]);
    let timeline =
        log.iter().map(|entry| [time(entry.at), entry.kind.clone(), listed(entry.detail.iter().map(Why::english))]);
    let mut parts = vec![head];
    parts.extend(detail.plan.as_ref().map(goal::plan));
    parts.extend(result::sections(detail));
    parts.extend(follow_ups(ticket));
    parts.extend(ticket.proof.iter().flat_map(proof::sections));
    parts.extend(ticket.preview.as_ref().and_then(preview::failure));
    parts.push(table(["TIME", "EVENT", "DETAIL"], timeline));
    parts.join("\n\n")
}
