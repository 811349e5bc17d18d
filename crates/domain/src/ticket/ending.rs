//! The one way in which a Ticket ends. Each ending has to say what its Thread and its Routers hear.

use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::destination::Occasion;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::life::Ending;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::report::Report;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::{BlockedLimit, NoticeBody};
use crate::change::{leftovers, notice, opinion, prompts, reply, result, steps, stored_result};
use crate::text;
use crate::ticket::machine::Event;
use crate::ticket::{filing, machine, outside, scheduled, submission};

/// How many launch or model errors a Ticket survives.
pub const RETRIES: u32 = 2;

pub enum TicketEnding<'a> {
    /// The worker's own `done`. `summary` is whole, where the report may have only its beginning.
    Done { report: &'a Report, summary: &'a str, unread_message: bool },
    /// The worker's own `failed`.
    GivenUp { report: &'a Report, unread_message: bool },
    /// A `done` on a project, whose commit has been checked and handed over.
    Delivered { report: &'a Report, summary: &'a str },
    /// The worker was blocked too many times in a row. This is its last report.
    BlockedTooOften(&'a Report),
    /// The engine has failed the Ticket, and not its worker.
    Failed(&'a Why),
    /// The Router `by` gets no notice, since its own call tells it.
    Cancelled { by: Option<&'a RouterId>, reason: Option<Why> },
    /// Its pull request was merged. The engine wrote this report.
    Merged(&'a Report),
    /// Its worker was lost, and another Ticket does the work.
    Replaced { by: Option<&'a RouterId>, successor: &'a TicketId },
}

pub fn end(draft: &mut Draft, ticket: &mut Ticket, ending: TicketEnding) {
    close(draft, ticket, &ending);
    tell_thread(draft, ticket, &ending);
    draft.save(ticket);
    tell_routers(draft, ticket, &ending);
    tell_destinations(draft, ticket, &ending);
}

/// Notifies the operator's destinations of a Ticket that is done. A failure was announced when the Ticket was saved.
fn tell_destinations(draft: &mut Draft, ticket: &Ticket, ending: &TicketEnding) {
    let (TicketEnding::Done { report, .. } | TicketEnding::Delivered { report, .. }) = *ending else { return };
    if ticket.state.resolves.is_some() || ticket.state.part_of.is_some() || scheduled::has_ended_quietly(ticket, report)
    {
        return;
    }
    let occasions: &[_] = match result::landing_state(ticket) {
        Some(LandingState::Waiting) => &[Occasion::ReadyToReview, Occasion::Done],
        _ => &[Occasion::Done],
    };
    draft.announce_ticket(occasions, ticket, "done");
}

/// The ending that is stored, and how the worker is stopped.
fn outcome(draft: &Draft, ticket: &Ticket, ending: &TicketEnding) -> (Ending, StopManner) {
    match ending {
        TicketEnding::Done { .. } => (Ending::Done, StopManner::AfterReport),
        TicketEnding::Delivered { .. } | TicketEnding::Merged(_) => (Ending::Done, StopManner::AtOnce),
        TicketEnding::GivenUp { report, .. } => (Ending::Failed(Why::quote(&report.summary)), StopManner::AfterReport),
        TicketEnding::BlockedTooOften(report) => {
            let why = why::blocked_too_often(ticket.blocked_retries, text::summarize(&report.summary, 300));
            (Ending::Failed(why), StopManner::AfterReport)
        }
        TicketEnding::Failed(error) => (Ending::Failed(draft.storable(error, 600)), StopManner::AtOnce),
        TicketEnding::Replaced { successor, .. } => {
            (Ending::Failed(why::replaced_after_loss(successor)), StopManner::AtOnce)
        }
        TicketEnding::Cancelled { reason, .. } => (Ending::Cancelled(reason.clone()), StopManner::AtOnce),
    }
}

fn close(draft: &mut Draft, ticket: &mut Ticket, ending: &TicketEnding) {
    let (ending, manner) = outcome(draft, ticket, ending);
    let kind = match ending {
        Ending::Done => LogKind::TicketDone,
        Ending::Failed(_) => LogKind::TicketFailed,
        Ending::Cancelled(_) => LogKind::TicketCancelled,
    };
    let has_pull_request = ticket.state.checkout.as_ref().is_some_and(|checkout| checkout.pull_request.is_some());
    let may_be_opening = !has_pull_request && ticket.life.stage() == Some(Stage::PullRequest);
    machine::apply(draft, ticket, Event::Ended(ending, manner));
    draft.log(kind, &ticket.id, ticket.life.failure().cloned().unwrap_or_default());
    if may_be_opening && ticket.status() == Status::Cancelled {
        steps::without_slot(draft, ticket, Action::Withdraw { ticket: ticket.id.clone() });
    }
    steps::wake_dependents(draft, ticket);
    filing::forget_artefacts(draft, ticket);
    draft.write(Write::DropProgress(ticket.id.clone()));
    // This follows the stop in the same lane, so the worker can add nothing afterwards.
    if result::may_have_unchecked(ticket) {
        let action = Action::KeepUnchecked { ticket: ticket.id.clone() };
        draft.enqueue(prompts::host(draft, ticket), prompts::lane(&ticket.id), action);
    }
    stored_result::store_result(draft, ticket);
    if ticket.state.goal.is_some() || outside::builds_on(ticket).next().is_some() {
        leftovers::search(draft, ticket);
    }
}

fn tell_thread(draft: &mut Draft, ticket: &Ticket, ending: &TicketEnding) {
    let fixed_line = match *ending {
        TicketEnding::Done { report, summary, .. } => {
            return reply::say_result(draft, ticket, &format!("report/{}", report.number), summary);
        }
        TicketEnding::Delivered { summary, .. } => {
            let summary = result::with_warning(ticket, &opinion::with_verdict(ticket, summary));
            let pull_request = ticket.state.checkout.as_ref().and_then(|checkout| checkout.pull_request.as_ref());
            // The link goes first, so that shortening cannot remove it.
            let elsewhere = || result::where_pushed(ticket).map(|place| place.words(reply::locale(ticket)));
            let place = pull_request.map(|opened| opened.url.clone()).or_else(elsewhere);
            let text = place.map_or(summary.clone(), |place| format!("{place}\n\n{summary}"));
            return reply::say_result(draft, ticket, "ending", &text);
        }
        // The successor answers the Thread instead.
        TicketEnding::Replaced { .. } => return,
        // The reason may reveal details of this machine, so the Thread does not get it.
        TicketEnding::GivenUp { .. } | TicketEnding::BlockedTooOften(_) | TicketEnding::Failed(_) => {
            why::thread_failed()
        }
        TicketEnding::Cancelled { .. } => why::thread_cancelled(),
        TicketEnding::Merged(_) => why::thread_merged(),
    };
    reply::say_fixed(draft, ticket, "ending", &fixed_line);
}

fn tell_routers(draft: &mut Draft, ticket: &Ticket, ending: &TicketEnding) {
    match *ending {
        TicketEnding::Done { report, .. } | TicketEnding::Delivered { report, .. }
            if scheduled::has_ended_quietly(ticket, report) =>
        {
            draft.log(LogKind::ScheduleQuiet, &ticket.id, Why::default());
        }
        TicketEnding::Done { report, unread_message, .. } | TicketEnding::GivenUp { report, unread_message } => {
            notice::reported(draft, ticket, report, unread_message);
        }
        TicketEnding::Delivered { report, .. } | TicketEnding::Merged(report) => {
            notice::reported(draft, ticket, report, false)
        }
        TicketEnding::BlockedTooOften(_) => {
            let blocked_retries = ticket.blocked_retries;
            let limit = draft.settings.blocked_retries;
            let note = "The worker could not get past this. Tell the operator what it needs.";
            notice::failed(draft, ticket, Some(BlockedLimit { blocked_retries, limit, note }));
        }
        TicketEnding::Failed(_) => notice::failed(draft, ticket, None),
        TicketEnding::Cancelled { by, .. } => {
            let summary = ticket.failure().unwrap_or("It was cancelled on purpose.".into());
            let body = NoticeBody::TicketCancelled { subject: ticket.into(), state: ticket.status(), summary };
            notice::post_to_others(draft, ticket, by, &body);
        }
        TicketEnding::Replaced { by, .. } => {
            let error = ticket.failure();
            let blocked = None;
            let unchecked = None;
            let body =
                NoticeBody::TicketFailed { subject: ticket.into(), error, blocked, unchecked, result: Vec::new() };
            notice::post_to_others(draft, ticket, by, &body);
        }
    }
}

/// Fails the Ticket. During a review only the reviewer fails, and the Ticket stays open.
pub fn fail(draft: &mut Draft, ticket: &mut Ticket, error: &Why) {
    if ticket.life.submission().is_some() {
        return submission::reviewer_failed(draft, ticket, error);
    }
    end(draft, ticket, TicketEnding::Failed(error));
}

/// Counts a launch or model error. Returns whether to try again; if not, the Ticket or its reviewer has failed.
pub fn survives_error(draft: &mut Draft, ticket: &mut Ticket, error: &Why) -> bool {
    survives_up_to(draft, ticket, error, RETRIES)
}

pub fn survives_up_to(draft: &mut Draft, ticket: &mut Ticket, error: &Why, retries: u32) -> bool {
    ticket.state.errors += 1;
    draft.log(LogKind::WorkerError, &ticket.id, error);
    let survives = ticket.state.errors <= retries;
    if !survives {
        fail(draft, ticket, &why::tried_times(error, ticket.state.errors));
    }
    draft.save(ticket);
    survives
}
