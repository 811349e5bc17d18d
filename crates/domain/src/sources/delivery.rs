//! The queue of outbound messages: their order, their backoff, and giving one up.

use std::time::Duration;

use concierge_ports::backoff::Backoff;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::channel::{Outbound, OutboundState, SendFailure};
use concierge_ports::records::ids::OutboundId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::news;

/// After this many failures a message lets later ones on its Thread pass, and a refusal needs the operator.
pub const FAILURE_LIMIT: u32 = 3;
/// A message that has not arrived after this long raises an alert, even if its failures are transient.
const OUTAGE: Duration = Duration::from_hours(1);
const RETRIES: Backoff = Backoff::seconds(5, 300);
const ASKED_WAIT: (Duration, Duration) = (Duration::from_secs(1), Duration::from_hours(24));

/// When the message is next tried. That is now if the clock was set back.
pub fn due(message: &Outbound, now: Timestamp) -> Timestamp {
    if now < message.updated_at { now } else { message.next_at }
}

pub fn alert_id(id: &OutboundId) -> String {
    format!("delivery:{id}")
}

/// The message that an alert is about, if it is about one.
pub fn alerted(alert: &str) -> Option<OutboundId> {
    alert.strip_prefix("delivery:").map(Into::into)
}

pub fn record(draft: &mut Draft, message: &mut Outbound, outcome: &Result<(), SendFailure>) {
    let Err(failure) = outcome else {
        message.state = OutboundState::Sent;
        return settle(draft, message, LogKind::ChannelSent);
    };
    record_quietly(draft, message, failure);
    let why = message.reason.clone().unwrap_or_default();
    if !matches!(failure, SendFailure::Gone(_)) {
        draft.log_general(LogKind::ChannelRetry, why::with_remark(&message.id, &why));
    }
    match failure {
        SendFailure::Gone(_) => {
            log(draft, LogKind::ChannelDropped, message, &why);
            raise(draft, message, Trouble::Dropped, &why);
        }
        SendFailure::Rejected(_) if message.attempts >= FAILURE_LIMIT => raise(draft, message, Trouble::Rejected, &why),
        SendFailure::Later { .. } if draft.now.since(message.created_at) >= OUTAGE => {
            raise(draft, message, Trouble::Delayed, &why)
        }
        SendFailure::Rejected(_) | SendFailure::Later { .. } => {}
    }
}

/// Records a failure with no alert, as for a message that was sent together with one that has an alert.
pub fn record_quietly(draft: &mut Draft, message: &mut Outbound, failure: &SendFailure) {
    let wait = match failure {
        SendFailure::Later { retry_after: Some(asked), .. } => (*asked).clamp(ASKED_WAIT.0, ASKED_WAIT.1),
        _ => RETRIES.after(message.attempts),
    };
    (message.attempts, message.next_at) = (message.attempts + 1, draft.now + wait);
    if let SendFailure::Gone(_) = failure {
        message.state = OutboundState::Dropped;
    }
    message.reason = Some(draft.storable_line(failure.why(), 200));
    save(draft, message);
}

/// What an alert says has happened to a message.
enum Trouble {
    Dropped,
    Rejected,
    Delayed,
}

fn raise(draft: &mut Draft, message: &Outbound, trouble: Trouble, why: &Why) {
    let Outbound { id, channel, .. } = message;
    let (code, outcome) = match trouble {
        Trouble::Dropped => ("dropped", why::delivery_dropped()),
        Trouble::Rejected => ("rejected", why::delivery_rejected()),
        Trouble::Delayed => ("delayed", why::delivery_delayed()),
    };
    let detail = why::delivery_failed(channel, outcome, why, id);
    // A notification about a failed notification could fail too, and so on without end.
    if news::is_for_operator(channel) {
        draft.raise_quietly(alert_id(id), code, detail)
    } else {
        draft.raise(alert_id(id), code, detail)
    }
}

pub fn retry(draft: &mut Draft, message: &mut Outbound) -> Result<(), Error> {
    require_unsent(message)?;
    (message.state, message.dismissed, message.next_at) = (OutboundState::Pending, false, draft.now);
    settle(draft, message, LogKind::ChannelRetry);
    Ok(())
}

pub fn give_up(draft: &mut Draft, message: &mut Outbound) -> Result<(), Error> {
    require_unsent(message)?;
    (message.state, message.dismissed) = (OutboundState::Dropped, true);
    message.reason.get_or_insert_with(why::dropped_by_operator);
    settle(draft, message, LogKind::ChannelDismissed);
    Ok(())
}

/// Takes back a message that nobody needs any more.
pub fn withdraw(draft: &mut Draft, message: &mut Outbound) -> Result<(), Error> {
    if message.state != OutboundState::Pending {
        return Ok(());
    }
    message.reason = Some(why::dealt_with_before_sent());
    give_up(draft, message)
}

/// Has a message that was given up wait for the operator again.
pub fn restore(draft: &mut Draft, message: &mut Outbound) -> Result<(), Error> {
    require_unsent(message)?;
    if std::mem::take(&mut message.dismissed) {
        raise(draft, message, Trouble::Dropped, &message.reason.clone().unwrap_or_default());
        save(draft, message);
    }
    Ok(())
}

fn require_unsent(message: &Outbound) -> Result<(), Error> {
    match message.state {
        OutboundState::Sent => Err(Error::Invalid(why::already_delivered(&message.id))),
        OutboundState::Pending | OutboundState::Dropped => Ok(()),
    }
}

fn settle(draft: &mut Draft, message: &mut Outbound, event: LogKind) {
    draft.write(Write::ClearAlert(alert_id(&message.id)));
    log(draft, event, message, &Why::quote(&message.id));
    save(draft, message);
}

fn save(draft: &mut Draft, message: &mut Outbound) {
    (message.revision, message.updated_at) = (message.revision + 1, draft.now);
    draft.write(Write::UpdateOutbound(Box::new(message.clone())));
}

pub fn log(draft: &mut Draft, kind: LogKind, message: &Outbound, detail: &Why) {
    match &message.ticket_id {
        Some(ticket) => draft.log(kind, ticket, detail),
        None => draft.log_general(kind, detail),
    }
}
