//! What follows from a worker's report.

use std::collections::BTreeSet;
use std::time::Duration;

use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::tools::NewReport;
use concierge_ports::outbound::repositories::WorkTree;
use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::life::Blocker;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::report::{FollowUp, Report, ReportState};
use concierge_ports::records::review::Submission;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::why::{self, Why};
use serde_json::json;

use crate::change::draft::Draft;
use crate::change::{notice, reply};
use crate::notes::notebook;
use crate::projects::verification;
use crate::reference::Reference;
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::machine::Event;
use crate::ticket::{goal, holds, machine, reports, run_time};
use crate::{limits, text};

/// A refusal names this many undeliverable files, each with this much of its path.
const UNDELIVERABLE_NAMED: usize = 10;
const PATH_CHARS: usize = 200;
/// How many of a worker's latest reports are remembered, to tell a new one from a repeat.
const REMEMBERED: usize = 8;
/// After this many timed waits, `retry_after_s` is ignored, and the worker waits for a person.
const TIMED_WAITS: u32 = 10;

/// What had to be looked up to judge a report.
#[derive(Default)]
pub struct Findings {
    pub unread_message: bool,
    /// Whether any prompt is unread: a message, a demand or a warning.
    pub unread_prompt: bool,
    /// Whether a typed message waits in the Session. The Harness keeps it for the next turn, which a stopped worker
    /// would never have.
    pub has_typed_message: bool,
    pub missing_evidence: Vec<String>,
    /// What the report refers to and its worker may read.
    pub cited: BTreeSet<Reference>,
    /// The state of the clone. It is set for a `done` on a project.
    pub work_tree: Option<WorkTree>,
    /// What in the clone cannot be delivered, and why.
    pub undeliverable: Vec<Why>,
    /// Whether the operator started this turn, in the worker's own Session.
    pub is_attended: bool,
}

pub fn validate(report: &NewReport) -> Result<(), Error> {
    limits::required_text("summary", &report.summary)?;
    limits::at_most("next", report.next.as_deref().unwrap_or_default(), limits::TEXT_CHARS)?;
    limits::at_most("title", report.title.as_deref().unwrap_or_default(), limits::NAME_CHARS)?;
    limits::at_most("workspace", report.workspace.as_deref().unwrap_or_default(), limits::NAME_CHARS)?;
    if report.state == ReportState::Blocked
        && report.retry_after_s.is_some_and(|wait| !limits::RETRY_AFTER_S.contains(&wait))
    {
        let (least, most) = limits::RETRY_AFTER_S.into_inner();
        return Err(Error::Invalid(why::retry_after_out_of_range(least, most)));
    }
    report.note.as_deref().map(notebook::checked_text).transpose()?;
    if report.follow_ups.len() > limits::FOLLOW_UPS {
        return Err(Error::Invalid(why::too_many_follow_ups(limits::FOLLOW_UPS)));
    }
    report.follow_ups.iter().try_for_each(|text| limits::at_most("follow_ups", text, limits::FOLLOW_UP_CHARS))?;
    if report.evidence.len() > limits::EVIDENCE_NAMES {
        return Err(Error::Invalid(why::too_much_evidence(limits::EVIDENCE_NAMES)));
    }
    report.evidence.iter().try_for_each(|name| limits::at_most(why::evidence_name(), name, limits::NAME_CHARS))
}

/// Returns what closed the Ticket, if that was not the report's own state.
pub fn apply(
    draft: &mut Draft,
    ticket: &mut Ticket,
    new: &NewReport,
    findings: &Findings,
) -> Result<Option<&'static str>, Refusal> {
    check(draft, ticket, new, findings)?;
    let plan_stays = if new.state == ReportState::Done { plan_that_stays(ticket)? } else { None };
    let report = store(draft, ticket, new, findings);
    let is_opening = !std::mem::replace(&mut ticket.state.watch.has_reported, true);
    note_news(draft, ticket, new);
    keep_follow_ups(ticket, &new.follow_ups);
    if let Some(event) = plan_stays {
        if findings.is_attended {
            holds::lift(draft, ticket, Hold::Answer);
        }
        machine::apply(draft, ticket, event);
        reply::say(draft, ticket, &format!("report/{}", report.number), &new.summary);
        notice::reported(draft, ticket, &report, false);
        return Ok(None);
    }
    if findings.work_tree.is_some() || new.state == ReportState::Done && ticket.state.review.is_asked {
        if findings.is_attended {
            holds::lift(draft, ticket, Hold::Answer);
        }
        if let Some(tree) = &findings.work_tree {
            verification::claim(draft, ticket, &tree.commit, &new.summary);
        } else {
            let summary = text::clip(&new.summary, verification::SUMMARY_CHARS);
            machine::apply(draft, ticket, Event::Submitted(Submission { summary, ..Submission::default() }));
        }
        return Ok(None);
    }
    let report = &report;
    let unread_message = findings.unread_message;
    let ending = match report.state {
        ReportState::Done => TicketEnding::Done { report, summary: &new.summary, unread_message },
        ReportState::Failed => TicketEnding::GivenUp { report, unread_message },
        ReportState::Blocked => {
            ticket.blocked_retries += 1;
            if ticket.blocked_retries < draft.settings.blocked_retries {
                block(draft, ticket, report, findings);
                forward(draft, ticket, report, &new.summary, unread_message);
                return Ok(None);
            }
            draft.log(LogKind::TicketBlockedLimit, &ticket.id, Why::default());
            TicketEnding::BlockedTooOften(report)
        }
        ReportState::Progress => {
            // Workers are told to open with `progress`, so after an unanswered wait that one proves nothing.
            if !(is_opening && ticket.state.resumed_unanswered) {
                ticket.blocked_retries = 0;
            }
            forward(draft, ticket, report, &new.summary, unread_message);
            return Ok(None);
        }
    };
    ending::end(draft, ticket, ending);
    Ok((report.state == ReportState::Blocked).then_some("blocked-limit"))
}

/// A planner's `done` leaves the plan as it is, and this says where its goal goes back to. A worker that proposed a plan
/// unasked has done the work instead, so its Ticket is no goal any more.
fn plan_that_stays(ticket: &mut Ticket) -> Result<Option<Event<'static>>, Refusal> {
    if !goal::is_planning(ticket) {
        ticket.state.goal.take_if(|goal| !goal.is_gathered);
        return Ok(None);
    }
    match &ticket.state.goal {
        Some(goal) if goal.proposed.is_some() => Ok(Some(Event::PlanProposed)),
        Some(goal) if !goal.steps.is_empty() => Ok(Some(Event::StepsAwaited)),
        _ => Err(Refusal::new(Reason::PlanExpected, why::plan_expected())),
    }
}

/// Forwards a report that leaves its Ticket open to the Thread and the Routers.
fn forward(draft: &mut Draft, ticket: &mut Ticket, report: &Report, whole_summary: &str, unread_message: bool) {
    if report.state == ReportState::Blocked && report.retry_after_s.is_none() {
        reply::say(draft, ticket, &format!("report/{}", report.number), whole_summary);
    }
    draft.save(ticket);
    notice::reported(draft, ticket, report, unread_message);
}

/// A `done` may be sent back and reported again, so later suggestions add to the earlier ones, and none changes its
/// number.
fn keep_follow_ups(ticket: &mut Ticket, suggested: &[String]) {
    let kept = &mut ticket.state.follow_ups;
    for text in suggested.iter().map(|text| text.trim()).filter(|text| !text.is_empty()) {
        if kept.iter().all(|known| known.text != text) {
            kept.push(FollowUp { text: text.into(), filed_as: None });
        }
    }
}

fn note_news(draft: &Draft, ticket: &mut Ticket, new: &NewReport) {
    let state = &mut ticket.state;
    let said = text::digest(&json!([new.state, new.summary.trim(), new.next]).to_string());
    state.watch.rescue = None;
    if !state.said.contains(&said) {
        state.said.insert(0, said);
        state.said.truncate(REMEMBERED);
        state.errors = 0;
        state.watch.has_news = true;
        run_time::mark_progress(&mut state.watch, draft.now);
    }
}

fn block(draft: &mut Draft, ticket: &mut Ticket, report: &Report, findings: &Findings) {
    // A message that crossed the question may be its answer, so the worker gets to read it first.
    if findings.unread_message {
        return machine::apply(draft, ticket, Event::Requeued(StopManner::AfterReport));
    }
    let until = report.retry_after_s.map(|seconds| draft.now + Duration::from_secs(seconds));
    ticket.state.timed_waits += u32::from(until.is_some());
    holds::put(draft, ticket, Blocker::Answer(until));
}

pub fn check(draft: &Draft, ticket: &Ticket, new: &NewReport, findings: &Findings) -> Result<(), Refusal> {
    if !ticket.is_open() {
        let message = why::takes_no_reports(&ticket.id, ticket.status().why());
        return Err(Refusal { ticket_status: Some(ticket.status()), ..Refusal::new(Reason::ClosedTicket, message) });
    }
    if ticket.host.as_ref() != Some(&draft.settings.host) {
        return Err(Refusal::new(Reason::ReplacedWorker, why::worker_replaced()));
    }
    if ticket.has(Hold::Plan) || ticket.has(Hold::Steps) {
        return Err(Refusal::new(Reason::BeingChecked, why::plan_was_proposed()));
    }
    if ticket.life.stage().is_some() {
        return Err(Refusal::new(Reason::BeingChecked, why::work_being_checked()));
    }
    let is_new = |text: &String| ticket.state.follow_ups.iter().all(|known| known.text != text.trim());
    if ticket.state.follow_ups.len() >= 2 * limits::FOLLOW_UPS && new.follow_ups.iter().any(is_new) {
        return Err(Refusal::new(Reason::TooManyFollowUps, why::follow_ups_are_full()));
    }
    if new.state == ReportState::Blocked && ticket.has(Hold::Answer) {
        return Err(Refusal::new(Reason::AlreadyBlocked, why::question_pending()));
    }
    if findings.has_typed_message {
        let message = why::typed_message_unread();
        return Err(Refusal::new(Reason::UnreadMessage, message));
    }
    if new.state == ReportState::Done && findings.unread_prompt {
        let message = why::message_unread();
        return Err(Refusal::new(Reason::UnreadMessage, message));
    }
    if new.state == ReportState::Done && !findings.missing_evidence.is_empty() {
        let missing = text::clip(&findings.missing_evidence.join(", "), 600);
        let message = why::evidence_missing(missing);
        return Err(Refusal::new(Reason::MissingEvidence, message));
    }
    let undeliverable = &findings.undeliverable[..findings.undeliverable.len().min(UNDELIVERABLE_NAMED)];
    if let Some(problems) = Why::join(undeliverable, why::two_sentences) {
        let message = why::work_undeliverable(draft.storable(&problems, PATH_CHARS));
        return Err(Refusal::new(Reason::UncommittedWork, message));
    }
    findings.work_tree.as_ref().map_or(Ok(()), |tree| verification::require_committed(ticket, tree))
}

fn store(draft: &mut Draft, ticket: &mut Ticket, new: &NewReport, findings: &Findings) -> Report {
    let this = Reference::Report(ticket.id.clone(), Some(ticket.state.reports + 1));
    let report = Report {
        state: new.state,
        summary: new.summary.clone(),
        next: new.next.clone(),
        workspace: new.workspace.clone(),

        evidence: new.evidence.clone(),
        retry_after_s: new
            .retry_after_s
            .filter(|_| new.state == ReportState::Blocked && ticket.state.timed_waits < TIMED_WAITS),
        title: new.title.clone().filter(|_| new.state == ReportState::Done),
        quiet: new.quiet && new.state == ReportState::Done && ticket.state.scheduled.is_some(),
        ..Report::default()
    };
    for cited in &findings.cited {
        draft.link(&this, cited, "cited");
    }
    reports::record_long(draft, ticket, report)
}
