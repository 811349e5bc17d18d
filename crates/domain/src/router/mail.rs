//! When a Router is told what waits for it, and when it is woken because it never answered.

use std::time::Duration;

use concierge_ports::backoff::Backoff;
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{Observation, Presence, Prompt, TurnEnding};
use concierge_ports::records::ids::PromptId;
use concierge_ports::records::router::{Notice, Router, RouterId, Unanswered};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;
use concierge_ports::why;
use serde_json::{Value, json};

use crate::change::draft::Draft;
use crate::change::notice;

const WAKES: Backoff = Backoff::seconds(2, 3600);
/// The shorter backoff after a call that the provider refused, since such a call costs nothing.
const WAKES_AFTER_REFUSAL: Backoff = Backoff::seconds(2, 300);
/// After this many unanswered wakes, the operator gets an alert.
const WAKES_BEFORE_ALERT: u32 = 5;
/// How soon a busy Router is observed again, in case the signal for the end of its turn is lost.
const LOOK_AGAIN: Duration = Duration::from_secs(30);
const UNANSWERED: &str =
    "Your last turn was cut short. Deal with the messages and notices above that you have not answered.";

pub struct Mailbox {
    pub notices: Vec<Notice>,
    pub progress: Vec<Notice>,
    /// Whether nobody waits for the Router's answer to these notices, so that they start no turn.
    pub is_quiet: bool,
    pub provider_is_down: bool,
    /// The end of the day, if its budget is used up.
    pub day_spent_until: Option<Timestamp>,
}

pub fn lane(router: &RouterId) -> String {
    format!("router:{}", router.session)
}

fn alert_id(router: &RouterId) -> String {
    format!("router-silent:{}:{}", router.host, router.session)
}

/// Delivers the Router's notices, or wakes it. Call it only while its lane is empty. Returns when to call it again.
pub fn process(draft: &mut Draft, router: &mut Router, mailbox: &Mailbox, seen: &Observation) -> Option<Timestamp> {
    match seen.presence {
        Presence::Busy => return Some(draft.now + LOOK_AGAIN),
        Presence::Gone if router.id != notice::fallback(draft.settings) => {
            forward(draft, router, &mailbox.notices);
            return None;
        }
        Presence::Gone | Presence::Unloaded | Presence::Idle => {}
    }
    let before = router.state.clone();
    if seen.answered {
        forget_unanswered(draft, router);
    }
    let next = match router.state.unanswered.as_mut() {
        _ if !mailbox.notices.is_empty() => deliver(draft, router, mailbox),
        // A wake would fail while the provider is down. The commit that ends the outage runs this again.
        Some(unanswered) if mailbox.provider_is_down => {
            unanswered.wake_at = None;
            None
        }
        // Each wake would give a Router that loops its spare calls anew.
        Some(_) if mailbox.day_spent_until.is_some() && seen.ended == Some(TurnEnding::Interrupted) => {
            mailbox.day_spent_until
        }
        _ => wake(draft, router, seen),
    };
    if router.state != before {
        draft.save_router(router);
    }
    next
}

fn forget_unanswered(draft: &mut Draft, router: &mut Router) {
    if router.state.unanswered.take().is_some_and(|unanswered| unanswered.wakes >= WAKES_BEFORE_ALERT) {
        draft.write(Write::ClearAlert(alert_id(&router.id)));
    }
}

/// Hands the notices of a Router that is gone to this host's own.
pub fn forward(draft: &mut Draft, router: &mut Router, notices: &[Notice]) {
    notice::take(draft, notices);
    for waiting in notices {
        draft.write(Write::PostNotice(Notice { to: notice::fallback(draft.settings), ..waiting.clone() }));
    }
    forget_unanswered(draft, router);
    draft.save_router(router);
}

fn deliver(draft: &mut Draft, router: &mut Router, mailbox: &Mailbox) -> Option<Timestamp> {
    let last = router.state.last_notice_at.filter(|last| *last <= draft.now);
    if let Some(due) = last.map(|last| last + draft.settings.router_batch).filter(|due| draft.now < *due) {
        return Some(due);
    }
    let mut message = notice::message(&mailbox.notices, &mailbox.progress);
    notice::take(draft, &mailbox.notices);
    notice::take(draft, &mailbox.progress);
    if mailbox.is_quiet {
        post(draft, router, Value::Object(message).to_string());
        return None;
    }
    message.extend(router.state.unanswered.as_ref().map(|_| ("unanswered".into(), json!(UNANSWERED))));
    send(draft, router, Value::Object(message).to_string());
    None
}

fn wake(draft: &mut Draft, router: &mut Router, seen: &Observation) -> Option<Timestamp> {
    let unanswered = router.state.unanswered.as_mut()?;
    let is_refused = matches!(seen.ended, Some(TurnEnding::Failed(ModelError::Provider { .. })));
    let latest = draft.now + if is_refused { WAKES_AFTER_REFUSAL } else { WAKES }.after(unanswered.wakes);
    // An earlier deadline is kept. A later one must have been set before the clock went back, so it is replaced.
    let due = *unanswered.wake_at.insert(unanswered.wake_at.map_or(latest, |due| due.min(latest)));
    if draft.now < due {
        return Some(due);
    }
    unanswered.wakes += 1;
    if unanswered.wakes == WAKES_BEFORE_ALERT {
        let detail = why::router_silent(&router.id.session);
        draft.raise(alert_id(&router.id), "router-silent", detail);
    }
    send(draft, router, json!({"kind": "wake", "note": UNANSWERED}).to_string());
    None
}

/// Starts a turn, which the Router owes until one ends normally.
fn send(draft: &mut Draft, router: &mut Router, text: String) {
    let wakes = router.state.unanswered.as_ref().map_or(0, |unanswered| unanswered.wakes);
    router.state.unanswered = Some(Unanswered { wakes, wake_at: None });
    enqueue(draft, router, text, false);
}

/// Shows a message in the chat of this host's own Router, which owes no answer to it. The caller saves the Router.
pub fn post(draft: &mut Draft, router: &mut Router, text: String) {
    enqueue(draft, router, text, true);
}

/// Fixes a message's id and text, so that any later attempt is the same message.
fn enqueue(draft: &mut Draft, router: &mut Router, text: String, is_quiet: bool) {
    let id = PromptId(format!("concierge:notice:{}", draft.hex(16)));
    router.state.last_notice_at = Some(draft.now);
    let action = Action::Notify { router: router.id.clone(), prompt: Prompt { id, text }, is_quiet };
    draft.enqueue(router.id.host.clone(), lane(&router.id), action);
}
