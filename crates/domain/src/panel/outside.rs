//! The rows of Sources, decisions, deliveries and alerts.

use concierge_ports::inbound::views::panel::outside::{DecisionRow, DeliveryRow, Refused, SourceRow, TriggerRow};
use concierge_ports::inbound::views::panel::page::{AttentionItem, AttentionKind};
use concierge_ports::records::assessment::Decision;
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::installation::Alert;
use concierge_ports::records::source::{Health, Source};
use concierge_ports::records::trigger::Trigger;

use crate::text::redactor::Redactor;

/// The JavaScript plugin's title for a failed check of the database.
const DATABASE_TITLE: &str = "数据库自检失败";

fn value(trigger: &Trigger) -> Option<&str> {
    let in_address = |key| trigger.channel.as_ref()?.address.get(key)?.as_str();
    match trigger.reason.as_deref()? {
        "sender_not_allowed" | "sender_not_allowlisted" | "bot_not_listed" => trigger.actor.as_deref(),
        "conversation_not_listed" | "not_addressed" => in_address("conversation"),
        "repository_not_listed" => in_address("repository"),
        _ => trigger.meta["problem"].as_str(),
    }
}

pub fn trigger(redactor: &Redactor, trigger: &Trigger) -> TriggerRow {
    TriggerRow {
        id: redactor.clip(trigger.id.as_str(), usize::MAX).into(),
        disposition: trigger.disposition,
        reason: redactor.maybe_line(trigger.reason.as_ref()),
        value: value(trigger).map(|value| redactor.line(value)),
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
    refused: Option<Refused>,
) -> SourceRow {
    let [recent, filtered] = [recent, filtered].map(|list| list.iter().map(|each| trigger(redactor, each)).collect());
    SourceRow {
        id: source.id,
        kind: source.kind,
        enabled: source.enabled,
        cursor: redactor.maybe_line(source.cursor.as_ref()),
        health: source.health.map(|health| Health { detail: redactor.line(&health.detail), ..health }),
        token: source.token_fingerprint,
        recent,
        filtered,
        refused: refused.map(|refused| Refused { why: redactor.line(&refused.why), ..refused }),
    }
}

pub fn decision(redactor: &Redactor, decision: Decision, about: Option<&Trigger>) -> DecisionRow {
    DecisionRow {
        trigger: redactor.clip(decision.trigger_id.as_str(), usize::MAX).into(),
        state: decision.state,
        verdict: decision.verdict,
        reason: decision.reason.map(|reason| redactor.clip(&reason, 1_000)),
        policy_revision: decision.policy_revision,
        deferrals: decision.deferrals,
        next_at: decision.next_at,
        at: decision.created_at,
        actor: about.and_then(|about| redactor.maybe_line(about.actor.as_ref())),
        text: about.map(|about| redactor.line(&about.text)).unwrap_or_default(),
    }
}

pub fn delivery(redactor: &Redactor, message: &Outbound) -> DeliveryRow {
    DeliveryRow {
        id: message.id.clone(),
        ticket: message.ticket_id.clone(),
        attempts: message.attempts,
        next_at: message.next_at,
        reason: redactor.maybe_line(message.reason.as_ref()),
        channel: message.channel.clone(),
        text: redactor.line(&message.text),
    }
}

/// `message` is the one that the alert is about, if any.
pub fn attention(redactor: &Redactor, alert: Alert, message: Option<Outbound>) -> AttentionItem {
    let detail = redactor.clip(&alert.detail, 1_000);
    let (kind, id, title) = match message {
        Some(message) => (AttentionKind::Channel, message.id.0, redactor.line(&message.reason.unwrap_or_default())),
        None if alert.why == "unhealthy" => (AttentionKind::Infrastructure, "state".into(), DATABASE_TITLE.into()),
        None => (AttentionKind::Alert, alert.id.clone(), detail.clone()),
    };
    let (key, since) = (format!("{}:{}:{}", alert.id, alert.why, alert.raised_at.0), alert.raised_at);
    AttentionItem { kind, id, why: alert.why, title, detail: Some(detail), alert: Some(alert.id), key, since }
}
