//! Writing Sources, Triggers, decisions and outbound messages.

use concierge_ports::{Decision, Health, Outbound, Polling, Source, SourceId, StoreResult, Trigger};

use super::{Step, guarded, plain};
use crate::sql::{code, json};

/// A config that could not be read is left as it is.
pub fn put_source(source: &Source) -> StoreResult<Step> {
    let Source { id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at, .. } = source;
    Ok(guarded(
        "INSERT INTO source (id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at)
         SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9 WHERE $2 = 1 OR EXISTS (SELECT FROM source WHERE id = $1)
         ON CONFLICT (id) DO UPDATE SET revision = $2, kind = $3, enabled = $4,
           config = coalesce(nullif($5, 'null'), source.config), bot_id = $6, token_fingerprint = $7, since = $8,
           updated_at = $9 WHERE source.revision = $2 - 1",
        &[id, revision, kind, enabled, &json(config)?, bot_id, token_fingerprint, since, updated_at],
    ))
}

pub fn move_source(
    id: &SourceId,
    cursor: &Option<String>,
    health: Option<&Health>,
    polling: Option<&Polling>,
) -> StoreResult<Step> {
    Ok(plain(
        "UPDATE source SET cursor = coalesce($2, cursor), health = coalesce($3, health),
           health_at = coalesce($4, health_at), polling = coalesce($5, polling) WHERE id = $1",
        &[id, cursor, &health.map(json).transpose()?, &health.map(|health| health.at), &polling.map(json).transpose()?],
    ))
}

pub fn insert_trigger(trigger: &Trigger) -> StoreResult<Step> {
    Ok(guarded(
        "INSERT INTO trigger_event (id, source, thread_key, actor, human, addressed, text, meta, channel, url,
           disposition, reason, at, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) ON CONFLICT DO NOTHING",
        &[
            &trigger.id,
            &trigger.source,
            &trigger.thread_key,
            &trigger.actor,
            &trigger.human,
            &trigger.addressed.map(code),
            &trigger.text,
            &json(&trigger.meta)?,
            &trigger.channel.as_ref().map(json).transpose()?,
            &trigger.url,
            &code(trigger.disposition),
            &trigger.reason,
            &trigger.at,
            &trigger.created_at,
        ],
    ))
}

pub fn put_decision(decision: &Decision) -> StoreResult<Step> {
    Ok(guarded(
        if decision.revision == 1 {
            "INSERT INTO semantic_decision (id, revision, state, verdict, reason, policy_rev, context, background,
               deferrals, next_at, updated_at, trigger_id, source, thread_key, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) ON CONFLICT DO NOTHING"
        } else {
            "UPDATE semantic_decision SET revision = $2, state = $3, verdict = $4, reason = $5, policy_rev = $6,
               context = $7, background = $8, deferrals = $9, next_at = $10, updated_at = $11
             WHERE id = $1 AND revision = $2 - 1"
        },
        &[
            &decision.id,
            &decision.revision,
            &code(decision.state),
            &decision.verdict.map(code),
            &decision.reason,
            &decision.policy_revision,
            &json(&decision.context)?,
            &json(&decision.background)?,
            &decision.deferrals,
            &decision.next_at,
            &decision.updated_at,
            &decision.trigger_id,
            &decision.source,
            &decision.thread_key,
            &decision.created_at,
        ],
    ))
}

pub fn queue(message: &Outbound, unless_raised: &Option<String>) -> StoreResult<Step> {
    let Outbound { id, ticket_id, channel, thread, address, text, next_at, created_at, updated_at, .. } = message;
    Ok(plain(
        "INSERT INTO channel_message (id, ticket_id, channel, thread, address, text, next_at, created_at, updated_at)
         SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9 WHERE NOT EXISTS (SELECT FROM alert WHERE id = $10)
         ON CONFLICT DO NOTHING",
        &[id, ticket_id, channel, thread, &json(address)?, text, next_at, created_at, updated_at, unless_raised],
    ))
}

pub fn update_outbound(message: &Outbound) -> Step {
    let Outbound { id, revision, state, attempts, next_at, reason, updated_at, dismissed, .. } = message;
    guarded(
        "UPDATE channel_message SET revision = $2, state = $3, attempts = $4, next_at = $5, reason = $6,
           updated_at = $7, dismissed = $8 WHERE id = $1 AND revision = $2 - 1",
        &[id, revision, &code(state), attempts, next_at, reason, updated_at, dismissed],
    )
}
