//! What Routers are told, and how many notices become one bounded message.

use concierge_ports::records::report::{Report, ReportState};
use concierge_ports::records::router::{Notice, Producer, RouterId};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::store::change::Write;
use serde_json::{Map, Value, json};

use crate::change::draft::Draft;
use crate::reference::Reference;
use crate::text::{self, fence};

/// How many notices one message takes. The rest wait for the next.
pub const PER_MESSAGE: u32 = 60;
/// How many Tickets' progress rides along at once.
pub const PROGRESS_PER_MESSAGE: u32 = 20;
const EVIDENCE_SHOWN: usize = 10;

/// How many of a producer's latest notices are given in full.
fn cap(producer: Producer) -> usize {
    match producer {
        Producer::Decision => 6,
        Producer::Progress => 4,
        Producer::Terminal => 12,
        Producer::Watchdog => 2,
    }
}

/// The Router that hears what no other does.
pub fn fallback(settings: &Settings) -> RouterId {
    RouterId { host: settings.host.clone(), session: settings.router_session.clone() }
}

pub fn reported(draft: &mut Draft, ticket: &Ticket, report: &Report, unread_message: bool) {
    let key = Reference::Report(ticket.id.clone(), Some(report.number)).to_string();
    draft.write(Write::DropProgress(ticket.id.clone()));
    if report.state == ReportState::Progress {
        let summary = text::summarize(&report.summary, text::SUMMARY_CHARS);
        let body = json!({"ticket_id": ticket.id, "state": report.state, "summary": summary, "ref": key});
        return post_outcome(draft, ticket, Producer::Progress, &key, body);
    }
    let evidence: Vec<_> = report.evidence.iter().take(EVIDENCE_SHOWN).map(|name| text::clip(name, 120)).collect();
    let checkout = ticket.state.checkout.as_ref().filter(|_| ticket.status == Status::Done);
    let result = checkout.filter(|checkout| checkout.is_all_collected).and_then(|checkout| checkout.result.as_ref());
    let body = json!({
        "kind": "worker_report",
        "ticket_id": ticket.id,
        "title": ticket.title,
        "state": report.state,
        "summary": report.summary,
        "next": report.next,
        "workspace": report.workspace,
        "evidence": Some(evidence).filter(|names| !names.is_empty()),
        "read": report.read,
        "project": checkout.map(|checkout| &checkout.project),
        "branch": checkout.map(|checkout| &checkout.branch),
        "commit": result.map(|result| &result.commit),
        "check": result.map(|result| if result.checked { "passed" } else { "the project has none" }),
        "diffstat": result.map(|result| if result.diffstat.is_empty() { "no change" } else { &result.diffstat }),
        "pull_request": checkout.and_then(|checkout| Some(&checkout.pull_request.as_ref()?.url)),
        "retry_after_s": report.retry_after_s,
        "ticket_status": ticket.status,
        "note": unread_message.then_some("The worker wrote this before it had read the latest follow-up."),
        "ref": key,
    });
    let producer = if ticket.status.is_open() { Producer::Decision } else { Producer::Terminal };
    post_outcome(draft, ticket, producer, &key, body);
}

/// `more` is an object of further fields.
pub fn failed(draft: &mut Draft, ticket: &Ticket, more: Value) {
    let mut body =
        json!({"kind": "ticket_failed", "ticket_id": ticket.id, "title": ticket.title, "error": ticket.failure});
    if let (Some(body), Value::Object(more)) = (body.as_object_mut(), more) {
        body.extend(more);
    }
    post_outcome(draft, ticket, Producer::Terminal, &format!("ending:{}", ticket.id), body);
}

/// What a Thread hears of its Ticket is no matter for a Router that did not ask.
fn post_outcome(draft: &mut Draft, ticket: &Ticket, producer: Producer, key: &str, body: Value) {
    if ticket.state.reply_to.is_none() || !ticket.state.filers.is_empty() {
        post(draft, ticket, producer, key, body);
    }
}

/// Each Router that filed the Ticket.
pub fn audience(settings: &Settings, ticket: &Ticket) -> Vec<RouterId> {
    if ticket.state.filers.is_empty() { vec![fallback(settings)] } else { ticket.state.filers.clone() }
}

pub fn post(draft: &mut Draft, ticket: &Ticket, producer: Producer, key: &str, mut body: Value) {
    body["title_note"] = json!(fence::title_note(ticket).filter(|_| body.get("title").is_some()));
    post_to(draft, &audience(draft.settings, ticket), producer, key, body);
}

/// Tells of an ending that one Router has brought about itself.
pub fn post_to_others(draft: &mut Draft, ticket: &Ticket, by: Option<&RouterId>, producer: Producer, mut body: Value) {
    body["title_note"] = json!(fence::title_note(ticket));
    let others: Vec<_> = ticket.state.filers.iter().filter(|filer| Some(*filer) != by).cloned().collect();
    post_to(draft, &others, producer, &format!("ending:{}", ticket.id), body);
}

/// Null fields are left out.
pub fn post_to(draft: &mut Draft, routers: &[RouterId], producer: Producer, key: &str, mut body: Value) {
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    for to in routers.iter().cloned() {
        let ticket_id = body["ticket_id"].as_str().map(Into::into);
        let (key, body, created_at) = (key.into(), body.clone(), draft.now);
        draft.write(Write::PostNotice(Notice { to, key, producer, ticket_id, body, created_at }));
    }
}

pub fn take(draft: &mut Draft, notices: &[Notice]) {
    for notice in notices {
        draft.write(Write::TakeNotice { to: notice.to.clone(), key: notice.key.clone() });
    }
}

/// One notice is its own message. Several are a batch.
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

/// The notices that are folded and those that are given in full, each in order.
fn within_caps(notices: &[Notice]) -> (Vec<Value>, Vec<Value>) {
    let (mut earlier, mut full) = (Vec::new(), Vec::new());
    for (index, notice) in notices.iter().enumerate() {
        let later = notices.iter().skip(index + 1).filter(|later| later.producer == notice.producer).count();
        if later < cap(notice.producer) { full.push(notice.body.clone()) } else { earlier.push(fold(notice)) }
    }
    (earlier, full)
}

fn fold(notice: &Notice) -> Value {
    let first_of = |keys: &[&str]| keys.iter().find_map(|key| notice.body.get(key)?.as_str());
    let ticket = notice.ticket_id.as_ref().map(|id| Reference::ticket(id).to_string());
    json!({
        "ticket_id": notice.ticket_id,
        "state": first_of(&["state", "kind"]),
        "summary": text::summarize(first_of(&["summary", "error", "note"]).unwrap_or_default(), 80),
        "ref": first_of(&["ref"]).or(ticket.as_deref()),
    })
}
