//! The rows of Sources, decisions, deliveries and alerts.

use concierge_ports::inbound::views::panel::outside::{DecisionRow, DeliveryRow, SourceRow, TriggerRow};
use concierge_ports::inbound::views::panel::page::{AttentionItem, AttentionKind};
use concierge_ports::records::assessment::Decision;
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::installation::Alert;
use concierge_ports::records::source::{Health, Source};
use concierge_ports::records::trigger::Trigger;

use crate::panel::redactor::Veil;

/// The JavaScript plugin's title for a failed check of the database.
const DATABASE_TITLE: &str = "数据库自检失败";

fn trigger(veil: &Veil, trigger: &Trigger) -> TriggerRow {
    TriggerRow {
        id: veil.clip(trigger.id.as_str(), usize::MAX).into(),
        disposition: trigger.disposition,
        reason: veil.maybe_line(trigger.reason.as_ref()),
        actor: veil.maybe_line(trigger.actor.as_ref()),
        at: trigger.at,
        text: veil.line(&trigger.text),
    }
}

pub fn source(veil: &Veil, source: Source, recent: &[Trigger], filtered: &[Trigger]) -> SourceRow {
    let [recent, filtered] = [recent, filtered].map(|list| list.iter().map(|each| trigger(veil, each)).collect());
    SourceRow {
        id: source.id,
        kind: source.kind,
        enabled: source.enabled,
        cursor: veil.maybe_line(source.cursor.as_ref()),
        health: source.health.map(|health| Health { detail: veil.line(&health.detail), ..health }),
        token: source.token_fingerprint,
        recent,
        filtered,
    }
}

pub fn decision(veil: &Veil, decision: Decision, about: Option<&Trigger>) -> DecisionRow {
    DecisionRow {
        trigger: decision.trigger_id,
        state: decision.state,
        verdict: decision.verdict,
        reason: veil.maybe_line(decision.reason.as_ref()),
        policy_revision: decision.policy_revision,
        deferrals: decision.deferrals,
        next_at: decision.next_at,
        at: decision.created_at,
        actor: about.and_then(|about| veil.maybe_line(about.actor.as_ref())),
        text: about.map(|about| veil.line(&about.text)).unwrap_or_default(),
    }
}

pub fn delivery(veil: &Veil, message: &Outbound) -> DeliveryRow {
    DeliveryRow {
        id: message.id.clone(),
        ticket: message.ticket_id.clone(),
        attempts: message.attempts,
        next_at: message.next_at,
        reason: veil.maybe_line(message.reason.as_ref()),
        channel: message.channel.clone(),
        text: veil.line(&message.text),
    }
}

/// `message` is the one that the alert is about, if any.
pub fn attention(veil: &Veil, alert: Alert, message: Option<Outbound>) -> AttentionItem {
    let detail = veil.clip(&alert.detail, 1_000);
    let (kind, id, title) = match message {
        Some(message) => (AttentionKind::Channel, message.id.0, veil.line(&message.reason.unwrap_or_default())),
        None if alert.why == "unhealthy" => (AttentionKind::Infrastructure, "state".into(), DATABASE_TITLE.into()),
        None => (AttentionKind::Alert, alert.id.clone(), detail.clone()),
    };
    let (key, since) = (format!("{}:{}:{}", alert.id, alert.why, alert.raised_at.0), alert.raised_at);
    AttentionItem { kind, id, why: alert.why, title, detail: Some(detail), alert: Some(alert.id), key, since }
}
