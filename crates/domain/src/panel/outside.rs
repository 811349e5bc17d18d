//! The rows of Sources, decisions, deliveries and alerts.

use concierge_ports::inbound::views::panel::outside::{DecisionRow, DeliveryRow, Refused, SourceRow, TriggerRow};
use concierge_ports::inbound::views::panel::page::{AttentionItem, AttentionKind};
use concierge_ports::inbound::views::sources::HealthView;
use concierge_ports::records::assessment::Decision;
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::installation::Alert;
use concierge_ports::records::source::Source;
use concierge_ports::records::trigger::{Trigger, problem_in};
use concierge_ports::why::Why;

use crate::change::news;
use crate::concierge::RefusedRequests;
use crate::text::redactor::{LINE_CHARS, Redactor};

/// The JavaScript plugin's title for a failed check of the database.
const DATABASE_TITLE: &str = "数据库自检失败";

/// The sender, place or problem for which the Trigger was filtered.
fn value(trigger: &Trigger) -> Option<Why> {
    let in_address = |key| trigger.channel.as_ref()?.address.get(key)?.as_str().map(Why::quote);
    match trigger.reason.as_deref()? {
        "sender_not_allowed" | "sender_not_allowlisted" | "bot_not_listed" => trigger.actor.as_ref().map(Why::quote),
        "conversation_not_listed" | "not_addressed" => in_address("conversation"),
        "repository_not_listed" => in_address("repository"),
        _ => problem_in(&trigger.meta),
    }
}

pub fn trigger(redactor: &Redactor, trigger: &Trigger) -> TriggerRow {
    TriggerRow {
        id: redactor.clip(trigger.id.as_str(), usize::MAX).into(),
        disposition: trigger.disposition,
        reason: redactor.maybe_line(trigger.reason.as_ref()),
        value: value(trigger).map(|value| redactor.why(&value, LINE_CHARS)),
        actor: redactor.maybe_line(trigger.actor.as_ref()),
        at: trigger.at,
        text: redactor.line(&trigger.text),
    }
}

pub fn source(
    redactor: &Redactor,
    source: Source,
    recent: &[Trigger],
    filtered: &[Trigger],
    refused: Option<RefusedRequests>,
) -> SourceRow {
    let [recent, filtered] = [recent, filtered].map(|list| list.iter().map(|each| trigger(redactor, each)).collect());
    SourceRow {
        id: source.id,
        kind: source.kind,
        enabled: source.enabled,
        cursor: redactor.maybe_line(source.cursor.as_ref()),
        health: source.health.map(|health| HealthView::new(health, |detail| redactor.why(detail, LINE_CHARS))),
        token: source.token_fingerprint,
        recent,
        filtered,
        refused: refused.map(|RefusedRequests { count, at, why }| Refused {
            count,
            at,
            why: redactor.why(&why, LINE_CHARS),
        }),
    }
}

pub fn decision(redactor: &Redactor, decision: Decision, about: Option<&Trigger>) -> DecisionRow {
    DecisionRow {
        trigger: redactor.clip(decision.trigger_id.as_str(), usize::MAX).into(),
        state: decision.state,
        verdict: decision.verdict,
        reason: decision.reason.map(|reason| redactor.why(&reason, 1_000)),
        policy_revision: decision.policy_revision,
        deferrals: decision.deferrals,
        next_at: decision.next_at,
        at: decision.created_at,
        actor: about.and_then(|about| redactor.maybe_line(about.actor.as_ref())),
        text: about.map(|about| redactor.line(&about.text)).unwrap_or_default(),
    }
}

pub fn delivery(redactor: &Redactor, message: &Outbound, sources: &[SourceRow]) -> DeliveryRow {
    let has_source = sources.iter().any(|source| source.id == message.channel);
    DeliveryRow {
        id: message.id.clone(),
        ticket: message.ticket_id.clone(),
        attempts: message.attempts,
        next_at: message.next_at,
        reason: message.reason.as_ref().map(|reason| redactor.why(reason, LINE_CHARS)),
        channel: message.channel.clone(),
        is_source_removed: !has_source && !news::is_for_operator(&message.channel),
        text: redactor.line(&message.text),
    }
}

/// An alert's row in the attention list. `message` is the outbound message that the alert is about, if any.
pub fn attention(redactor: &Redactor, alert: Alert, message: Option<Outbound>) -> AttentionItem {
    let detail = redactor.why(&alert.detail, 1_000);
    let (kind, id, title) = match message {
        Some(message) => {
            (AttentionKind::Channel, message.id.0, redactor.why(&message.reason.unwrap_or_default(), LINE_CHARS))
        }
        None if alert.why == "unhealthy" => (AttentionKind::Infrastructure, "state".into(), DATABASE_TITLE.into()),
        None => (AttentionKind::Alert, alert.id.clone(), detail.clone()),
    };
    let key = format!("{}:{}:{}", alert.id, alert.why, alert.raised_at.0);
    let since = alert.raised_at;
    AttentionItem { kind, id, why: alert.why, title, detail: Some(detail), alert: Some(alert.id), key, since }
}
