//! The rows of Sources, Triggers, outbound messages and decisions.

use super::{FromRow, Row, record};
use crate::{Decision, Disposition, Outbound, Policy, Source, StoreResult, Tally, Thread, Trigger};

record!(Source in "source",
    "id, revision, kind, enabled, config, bot_id, token_fingerprint, since, updated_at, cursor,
     health, polling");
impl FromRow for Source {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            id: row.get()?,
            revision: row.get()?,
            kind: row.get()?,
            enabled: row.get()?,
            config: row.lenient_json()?,
            bot_id: row.get()?,
            token_fingerprint: row.get()?,
            since: row.get()?,
            updated_at: row.get()?,
            cursor: row.get()?,
            health: row.lenient_json()?,
            polling: row.json()?,
        })
    }
}

record!(Trigger in "trigger_event",
    "id, source, thread_key, actor, human, addressed, text, meta, channel, url, disposition,
     reason, at, created_at");
impl FromRow for Trigger {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            id: row.get()?,
            source: row.get()?,
            thread_key: row.get()?,
            actor: row.get()?,
            human: row.get()?,
            addressed: row.maybe_code()?,
            text: row.get::<Option<_>>()?.unwrap_or_default(),
            meta: row.lenient_json()?,
            channel: row.lenient_json()?,
            url: row.get()?,
            disposition: row.maybe_code()?.unwrap_or(Disposition::Filtered),
            reason: row.get()?,
            at: row.get()?,
            created_at: row.get()?,
        })
    }
}

record!(Thread in "thread",
    "key, revision, watched, state");
impl FromRow for Thread {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { key: row.get()?, revision: row.get()?, watched: row.get()?, state: row.json()? })
    }
}

record!(Outbound in "channel_message",
    "id, revision, ticket_id, channel, thread, address, text, state, attempts, next_at, reason,
     created_at, updated_at, dismissed");
impl FromRow for Outbound {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            id: row.get()?,
            revision: row.get()?,
            ticket_id: row.get()?,
            channel: row.get()?,
            thread: row.get()?,
            address: row.lenient_json()?,
            text: row.get()?,
            state: row.code()?,
            attempts: row.get()?,
            next_at: row.get()?,
            reason: row.get()?,
            created_at: row.get()?,
            updated_at: row.get()?,
            dismissed: row.get()?,
        })
    }
}

record!(Decision in "semantic_decision",
    "id, revision, trigger_id, source, thread_key, state, verdict, reason, policy_rev, context,
     background, deferrals, next_at, created_at, updated_at");
impl FromRow for Decision {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            id: row.get()?,
            revision: row.get()?,
            trigger_id: row.get()?,
            source: row.get()?,
            thread_key: row.get()?,
            state: row.code()?,
            verdict: row.maybe_code()?,
            reason: row.get()?,
            policy_revision: row.get()?,
            context: row.lenient_json()?,
            background: row.json()?,
            deferrals: row.get()?,
            next_at: row.get()?,
            created_at: row.get()?,
            updated_at: row.get()?,
        })
    }
}

record!(Policy in "policy_version",
    "revision, text, origin, created_at");
impl FromRow for Policy {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { revision: row.get()?, text: row.get()?, origin: row.get()?, created_at: row.get()? })
    }
}

impl FromRow for Tally {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        row.code()
    }
}
