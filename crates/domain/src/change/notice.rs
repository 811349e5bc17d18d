//! What Routers are told, and how many notices become one bounded message.

use concierge_ports::records::life::Hold;
use concierge_ports::records::proof::ProofFinding;
use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::router::{Notice, Producer, RouterId};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Origin, Status, Ticket};
use concierge_ports::store::change::Write;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::change::draft::Draft;
use crate::change::notice_body::{BlockedLimit, Gist, NoticeBody, WorkerReport};
use crate::change::{opinion, proof, result, stored_result};
use crate::reference::Reference;
use crate::text;
use crate::text::fence;

/// How many notices one message takes. The rest wait for the next.
pub const PER_MESSAGE: u32 = 60;
/// How many Tickets' progress is added to one message.
pub const PROGRESS_PER_MESSAGE: u32 = 20;
const EVIDENCE_SHOWN: usize = 10;
const FOLLOW_UPS_SHOWN: usize = 10;

/// How many of a producer's latest notices are given in full.
fn cap(producer: Producer) -> usize {
    match producer {
        Producer::Decision => 6,
        Producer::Progress => 4,
        Producer::Terminal => 12,
        Producer::Watchdog => 2,
    }
}

/// The Router that gets the notices which have no other recipient.
pub fn fallback(settings: &Settings) -> RouterId {
    RouterId { host: settings.host.clone(), session: settings.router_session.clone() }
}

pub fn reported(draft: &mut Draft, ticket: &Ticket, report: &Report, unread_message: bool) {
    let key = Reference::Report(ticket.id.clone(), Some(report.number)).to_string();
    draft.write(Write::DropProgress(ticket.id.clone()));
    if report.state == ReportState::Progress {
        let summary = text::summarize(&report.summary, text::SUMMARY_CHARS);
        let body = NoticeBody::Progress { ticket_id: &ticket.id, state: report.state, summary, reference: key.clone() };
        return post_outcome(draft, ticket, &key, &body);
    }
    let checkout = ticket.state.checkout.as_ref().filter(|_| ticket.status() == Status::Done);
    let result = checkout.filter(|checkout| checkout.is_all_collected).and_then(|checkout| checkout.result.as_ref());
    let remarks = result::remarks(ticket);
    let is_no_change = remarks.is_some_and(|remarks| remarks.is_no_change);
    let keeps_plan = ticket.has(Hold::Plan) || ticket.has(Hold::Steps);
    let body = WorkerReport {
        subject: ticket.into(),
        state: report.state,
        summary: result::with_warning(ticket, &report.summary),
        next: report.next.as_deref(),
        workspace: report.workspace.as_deref(),
        evidence: report.evidence.iter().take(EVIDENCE_SHOWN).map(|name| text::clip(name, 120)).collect(),
        read: report.read.as_deref(),
        project: checkout.map(|checkout| checkout.project.as_str()),
        branch: checkout.and(result::branch(ticket)),
        commit: result.filter(|_| !is_no_change).map(|result| &result.commit),
        check: result.map(|result| match (is_no_change, result.checked) {
            (true, _) => "not run: there is no commit",
            (false, true) => "passed",
            (false, false) if result::is_own_revert(ticket) => "left to the merge queue",
            (false, false) => "unchecked: the project has none",
        }),
        proof: proof::of(ticket)
            .filter(|proof| proof.finding != ProofFinding::NotNeeded)
            .map(|proof| proof::summary(proof).english()),
        protected: remarks.map(|remarks| &remarks.protected[..]).filter(|names| !names.is_empty()),
        review: opinion::for_notice(ticket).filter(|_| ticket.status() == Status::Done),
        unchecked: result::where_unchecked(ticket),
        files: result::files_for_operator(ticket, report),
        result: stored_result::references(ticket, !report.evidence.is_empty()),
        diffstat: result.map(|result| if result.diffstat.is_empty() { "no change" } else { &result.diffstat }),
        pull_request: checkout.and_then(|checkout| Some(checkout.pull_request.as_ref()?.url.as_str())),
        pushed: result::where_pushed(ticket).map(|place| place.english()),
        landing: result::landing_note(ticket),
        finished_by: ticket
            .state
            .model
            .as_deref()
            .filter(|_| !ticket.state.earlier_models.is_empty() && !ticket.is_open()),
        suggested_note: suggested_note(ticket),
        follow_ups: (1..)
            .zip(ticket.state.follow_ups.iter().take(FOLLOW_UPS_SHOWN))
            .map(|(number, each)| format!("{number}. {}", suggestion(ticket, &text::summarize(&each.text, 200))))
            .collect(),
        retry_after_s: report.retry_after_s,
        ticket_status: ticket.status(),
        note: unread_message
            .then_some("The worker wrote this before it had read the latest follow-up.")
            .or(keeps_plan
                .then_some("The goal is not done. This is its planner's answer, and its plan stays as it is.")),
        reference: key.clone(),
    };
    post_outcome(draft, ticket, &key, &NoticeBody::WorkerReport(Box::new(body)));
}

fn is_outside(ticket: &Ticket) -> bool {
    ticket.origin == Origin::Source || ticket.state.is_outside == Some(true)
}

/// A suggestion from outside is fenced, or it could ask the Router to accept it.
fn suggestion(ticket: &Ticket, text: &str) -> String {
    if is_outside(ticket) { fence::wrap("an outside Ticket", text) } else { text.into() }
}

fn suggested_note(ticket: &Ticket) -> Option<Value> {
    let (number, text) = ticket.state.suggested_note.as_ref()?;
    Some(json!({"number": number, "text": suggestion(ticket, text), "from_outside": is_outside(ticket)}))
}

pub fn failed(draft: &mut Draft, ticket: &Ticket, blocked: Option<BlockedLimit>) {
    let error = ticket.failure();
    let unchecked = result::where_unchecked(ticket);
    let result = stored_result::references(ticket, false);
    let body = NoticeBody::TicketFailed { subject: ticket.into(), error, blocked, unchecked, result };
    post_outcome(draft, ticket, &format!("ending:{}", ticket.id), &body);
}

/// Posts a Ticket's outcome, unless only its Thread asked for the work and is told itself.
pub fn post_outcome(draft: &mut Draft, ticket: &Ticket, key: &str, body: &NoticeBody) {
    if ticket.state.reply_to.is_none() || !ticket.state.filers.is_empty() {
        post(draft, ticket, key, body);
    }
}

/// The Routers that filed the Ticket, or the fallback Router if none did.
pub fn audience(settings: &Settings, ticket: &Ticket) -> Vec<RouterId> {
    if ticket.state.filers.is_empty() { vec![fallback(settings)] } else { ticket.state.filers.clone() }
}

pub fn post(draft: &mut Draft, ticket: &Ticket, key: &str, body: &NoticeBody) {
    if ticket.state.part_of.is_none() || !body.is_routine() {
        post_to(draft, &audience(draft.settings, ticket), key, body);
    }
}

/// Tells the Ticket's other filers of an ending that the Router `by` caused.
pub fn post_to_others(draft: &mut Draft, ticket: &Ticket, by: Option<&RouterId>, body: &NoticeBody) {
    let others: Vec<_> = ticket.state.filers.iter().filter(|filer| Some(*filer) != by).cloned().collect();
    if ticket.state.part_of.is_none() || !body.is_routine() {
        post_to(draft, &others, &format!("ending:{}", ticket.id), body);
    }
}

pub fn post_to(draft: &mut Draft, routers: &[RouterId], key: &str, body: &NoticeBody) {
    for to in routers.iter().cloned() {
        let key = key.into();
        let producer = body.producer();
        let ticket_id = body.ticket_id().cloned();
        draft.write(Write::PostNotice(Notice {
            to,
            key,
            producer,
            ticket_id,
            body: body.to_json(),
            created_at: draft.now,
        }));
    }
}

pub fn take(draft: &mut Draft, notices: &[Notice]) {
    for notice in notices {
        draft.write(Write::TakeNotice { to: notice.to.clone(), key: notice.key.clone() });
    }
}

/// Builds the message for a Router. A single notice is sent as it is, and several are sent as a batch.
pub fn message(notices: &[Notice], progress: &[Notice]) -> Map<String, Value> {
    let mut message = match notices {
        [only] => only.body.as_object().cloned().unwrap_or_default(),
        _ => {
            let (earlier, full) = within_caps(notices);
            let mut batch = Map::from_iter([("kind".into(), json!("batch"))]);
            batch.extend((!earlier.is_empty()).then(|| ("earlier".into(), earlier.into())));
            batch.insert("notices".into(), full.into());
            batch
        }
    };
    message.extend((!progress.is_empty()).then(|| ("progress".into(), progress_lines(progress).into())));
    message
}

pub fn progress_lines(progress: &[Notice]) -> Vec<Value> {
    let (earlier, full) = within_caps(progress);
    [earlier, full].concat()
}

/// Splits the notices into those that are shortened to one line and those that are given in full, each in order.
fn within_caps(notices: &[Notice]) -> (Vec<Value>, Vec<Value>) {
    let mut earlier = Vec::new();
    let mut full = Vec::new();
    for (index, notice) in notices.iter().enumerate() {
        let later = notices.iter().skip(index + 1).filter(|later| later.producer == notice.producer).count();
        if later < cap(notice.producer) { full.push(notice.body.clone()) } else { earlier.push(fold(notice)) }
    }
    (earlier, full)
}

fn fold(notice: &Notice) -> Value {
    let gist = Gist::deserialize(&notice.body).unwrap_or_default();
    // A planner's `done` does not end its goal.
    let is_answer = gist.state.as_deref() == Some("done") && gist.ticket_status.is_some_and(Status::is_open);
    json!({ "ticket_id": notice.ticket_id, "state": if is_answer { Some("answered".into()) } else { gist.state.or(gist.kind) },
        "summary": text::summarize(&gist.summary.or(gist.url).or(gist.error).or(gist.note).unwrap_or_default(), 80),
        "ref": gist.reference.or(notice.ticket_id.as_ref().map(|id| Reference::ticket(id).to_string())),
    })
}
