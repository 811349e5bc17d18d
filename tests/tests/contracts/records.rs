//! The one place where each record is built, and short words for committing.

use std::sync::Arc;

use concierge_ports::outbound::sessions::Prompt;
use concierge_ports::records::content::{Blob, LogEntry, Message};
use concierge_ports::records::installation::Installation;
use concierge_ports::records::life::{Blocker, Ending, Life, Step};
use concierge_ports::records::report::Report;
use concierge_ports::records::router::{Notice, Producer, Router, RouterId, RouterState};
use concierge_ports::records::ticket::{Origin, Priority, Status, Ticket, TicketState};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::effect::{Action, Effect};
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_ports::store::traits::Store;
use concierge_ports::why::Why;
use futures_util::future::join_all;
use serde_json::json;

pub const HERE: &str = "here";
pub const THERE: &str = "there";
pub const ALL: u32 = u32::MAX;
/// What a store might be tempted to escape, trim or cut.
pub const ODD_TEXT: &str = " 部署 '失败' \"%_\\ 🙂\0\r\n";

pub async fn attempt(store: &Arc<dyn Store>, writes: impl IntoIterator<Item = Write>) -> StoreResult<()> {
    store.commit(Change { writes: writes.into_iter().collect() }).await
}

pub async fn commit(store: &Arc<dyn Store>, writes: impl IntoIterator<Item = Write>) {
    attempt(store, writes).await.unwrap();
}

/// Has all the Changes in flight at once, so that a store may group them.
pub async fn race(store: &Arc<dyn Store>, changes: impl IntoIterator<Item = Vec<Write>>) -> Vec<StoreResult<()>> {
    join_all(changes.into_iter().map(|writes| attempt(store, writes))).await
}

pub fn assert_one_winner(outcomes: Vec<StoreResult<()>>) {
    let lost = outcomes.iter().filter(|outcome| **outcome == Err(StoreError::Conflict)).count();
    assert!(outcomes.contains(&Ok(())) && lost + 1 == outcomes.len(), "{outcomes:?}");
}

/// Each write's guard is broken, so its Change must leave nothing behind.
pub async fn assert_each_conflicts(store: &Arc<dyn Store>, writes: impl IntoIterator<Item = Write>) {
    for broken in writes {
        let outcome = attempt(store, [remember("before", "it"), broken.clone()]).await;
        assert_eq!((outcome, store.remembered("before").await), (Err(StoreError::Conflict), Ok(None)), "{broken:?}");
    }
}

/// One word for each item, so that a list and its order read as one string.
pub fn words<T, W: ToString>(items: StoreResult<Vec<T>>, word: impl Fn(T) -> W) -> String {
    items.unwrap().into_iter().map(|item| word(item).to_string()).collect::<Vec<_>>().join(" ")
}

/// A queued Ticket at revision one.
pub fn ticket(id: &str, at: i64) -> Ticket {
    Ticket {
        id: id.into(),
        revision: 1,
        title: format!("Title of {id}"),
        thread_key: format!("thread-{id}").into(),
        router_session: None,
        intent: format!("Request of {id}"),
        origin: Origin::Router,
        source_origin: None,
        leads: Vec::new(),
        reopened_from: None,
        created_at: Timestamp(at),
        life: Life::default(),
        session_id: None,
        updated_at: Timestamp(at),
        started_at: None,
        rounds: 0,
        last_report: None,
        last_report_state: None,
        blocked_retries: 0,
        nudged_at: None,
        priority: Priority::Normal,
        host: None,
        needs: None,
        test: false,
        state: TicketState::default(),
    }
}

/// A life with that status. If it is over, it ended at that time.
pub fn life(status: Status, at: Timestamp) -> Life {
    match status {
        Status::Queued => Life::default(),
        Status::Running => Life::Running(Step::Work),
        Status::Done => Life::Closed { at, ending: Ending::Done },
        Status::Failed => Life::Closed { at, ending: Ending::Failed(Why::default()) },
        Status::Cancelled => Life::Closed { at, ending: Ending::Cancelled(None) },
    }
}

pub fn failed(why: &str) -> Life {
    Life::Closed { at: Timestamp(1), ending: Ending::Failed(Why::quote(why)) }
}

pub fn blocked(blockers: impl IntoIterator<Item = Blocker>) -> Life {
    Life::Queued(Step::Work, blockers.into_iter().collect())
}

pub fn insert(ticket: Ticket) -> Write {
    Write::InsertTicket(Box::new(ticket))
}

pub fn update(ticket: Ticket, revision: u64) -> Write {
    Write::UpdateTicket(Box::new(Ticket { revision, ..ticket }))
}

pub fn file_under(ticket: &str, keys: &[&str]) -> Write {
    Write::SetArtefactKeys { ticket: ticket.into(), keys: keys.iter().map(ToString::to_string).collect() }
}

pub fn take_slot(host: &str, ticket: &str, round: u32, limit: u32) -> Write {
    Write::TakeSlot { host: host.into(), ticket: ticket.into(), round, limit }
}

pub fn message(id: &str, ticket: &str, at: i64) -> Message {
    Message {
        id: id.into(),
        ticket_id: ticket.into(),
        role: "operator".into(),
        text: Some(ODD_TEXT.into()),
        blob_id: None,
        request_id: None,
        created_at: Timestamp(at),
    }
}

pub fn blob(id: &str) -> Blob {
    Blob { id: id.into(), content: ODD_TEXT.repeat(10_000), summary: "摘要".into(), created_at: Timestamp(1) }
}

pub fn insert_report(ticket: &str, number: u32) -> Write {
    Write::InsertReport { ticket: ticket.into(), report: Report { number, ..Report::default() } }
}

pub fn entry(ticket: Option<&str>, kind: &str, at: i64) -> LogEntry {
    LogEntry { at: Timestamp(at), kind: kind.into(), ticket_id: ticket.map(Into::into), detail: None }
}

pub fn router_id(host: &str, session: &str) -> RouterId {
    RouterId { host: host.into(), session: session.into() }
}

pub fn router(id: &RouterId, revision: u64) -> Router {
    Router { id: id.clone(), revision, owes_answer: false, state: RouterState::default() }
}

pub fn notice(to: &RouterId, key: &str, producer: Producer) -> Notice {
    let body = json!({ "summary": ODD_TEXT, "key": key });
    Notice { to: to.clone(), key: key.into(), producer, ticket_id: None, body, created_at: Timestamp(1) }
}

pub fn take_notice(to: &RouterId, key: &str) -> Write {
    Write::TakeNotice { to: to.clone(), key: key.into() }
}

pub fn effect(id: &str, host: &str, lane: &str, at: i64) -> Effect {
    Effect {
        id: id.into(),
        host: host.into(),
        lane: lane.into(),
        action: Action::Steer { ticket: "a".into(), round: 1, prompt: Prompt { id: id.into(), text: ODD_TEXT.into() } },
        attempts: 0,
        due_at: Timestamp(at),
        last_error: None,
        created_at: Timestamp(at),
    }
}

pub fn defer(id: &str, due_at: i64, error: &str) -> Write {
    Write::DeferEffect { id: id.into(), due_at: Timestamp(due_at), error: error.into() }
}

pub fn put_installation(revision: u64) -> Write {
    Write::PutInstallation(Installation { revision, ..Installation::default() })
}

pub fn remember(key: &str, value: &str) -> Write {
    Write::Remember { key: key.into(), value: value.into() }
}
