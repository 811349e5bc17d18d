//! Writing Sources, Triggers, decisions and outbound messages.

use concierge_ports::{Decision, Outbound, Source, SourceId, Trigger};
use rusqlite::{Connection, Result, params};

use crate::sql::{Json, Sql, code, millis, starting_with};

/// A config that could not be read is left as it is.
pub fn put_source(db: &Connection, source: &Source) -> Result<bool> {
    let Source { id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at, .. } = source;
    db.run(
        "INSERT INTO source (id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at)
         SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9 WHERE ?2 = 1 OR EXISTS (SELECT 1 FROM source WHERE id = ?1)
         ON CONFLICT DO UPDATE SET revision = ?2, kind = ?3, enabled = ?4, config = iif(?5 = 'null', config, ?5),
           bot_id = ?6, token_fingerprint = ?7, since = ?8, updated_at = ?9 WHERE revision = ?2 - 1",
        params![id.0, revision, kind, enabled, Json(config), bot_id, token_fingerprint, since.0, updated_at.0],
    )
}

pub fn remove_source(db: &Connection, id: &SourceId, prefix: &str) -> Result<bool> {
    db.run("DELETE FROM source WHERE id = ?", [&id.0])?;
    db.run("DELETE FROM subscription WHERE thread_key BETWEEN ? AND ?", starting_with(prefix))?;
    let unwatch = "UPDATE thread SET watched = 0, revision = revision + 1 WHERE watched AND key BETWEEN ? AND ?";
    db.run(unwatch, starting_with(prefix)).map(|_| true)
}

pub fn insert_trigger(db: &Connection, trigger: &Trigger) -> Result<bool> {
    db.run(
        "INSERT INTO trigger_event (id, source, thread_key, actor, human, addressed, text, meta, channel, url,
           disposition, reason, at, created_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        params![
            trigger.id.0,
            trigger.source.0,
            trigger.thread_key.0,
            trigger.actor,
            trigger.human,
            trigger.addressed.map(code),
            trigger.text,
            Json(&trigger.meta),
            trigger.channel.as_ref().map(Json),
            trigger.url,
            code(trigger.disposition),
            trigger.reason,
            trigger.at.0,
            trigger.created_at.0
        ],
    )
}

pub fn put_decision(db: &Connection, decision: &Decision) -> Result<bool> {
    db.run(
        "INSERT INTO semantic_decision (id, revision, trigger_id, source, thread_key, created_at, gate_strength, state,
           verdict, reason, policy_rev, context, background, deferrals, next_at, updated_at)
         SELECT ?1, ?2, ?3, ?4, ?5, ?6, 'inferred', ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15
         WHERE ?2 = 1 OR EXISTS (SELECT 1 FROM semantic_decision WHERE id = ?1)
         ON CONFLICT DO UPDATE SET revision = ?2, state = ?7, verdict = ?8, reason = ?9, policy_rev = ?10,
           context = ?11, background = ?12, deferrals = ?13, next_at = ?14, updated_at = ?15
         WHERE revision = ?2 - 1 AND ?2 > 1",
        params![
            decision.id,
            decision.revision,
            decision.trigger_id.0,
            decision.source.0,
            decision.thread_key.0,
            decision.created_at.0,
            code(decision.state),
            decision.verdict.map(code),
            decision.reason,
            decision.policy_revision,
            Json(&decision.context),
            Json(&decision.background),
            decision.deferrals,
            millis(decision.next_at),
            decision.updated_at.0
        ],
    )
}

pub fn queue(db: &Connection, message: &Outbound, unless_raised: Option<&str>) -> Result<bool> {
    db.run(
        "INSERT INTO channel_message (id, ticket_id, channel, thread, address, text, next_at, created_at, updated_at)
         SELECT ?, ?, ?, ?, ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM alert WHERE id = ?) ON CONFLICT DO NOTHING",
        params![
            message.id.0,
            message.ticket_id.0,
            message.channel.0,
            message.thread.0,
            Json(&message.address),
            message.text,
            message.next_at.0,
            message.created_at.0,
            message.updated_at.0,
            unless_raised
        ],
    )
    .map(|_| true)
}

pub fn update_outbound(db: &Connection, message: &Outbound) -> Result<bool> {
    let Outbound { id, revision, state, attempts, next_at, reason, updated_at, dismissed, .. } = message;
    db.run(
        "UPDATE channel_message SET revision = ?2, state = ?, attempts = ?, next_at = ?, reason = ?, updated_at = ?,
           dismissed = ? WHERE id = ?1 AND revision = ?2 - 1",
        params![id.0, revision, code(state), attempts, next_at.0, reason, updated_at.0, dismissed],
    )
}
