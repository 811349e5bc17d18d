//! The rows of Sources, Triggers, outbound messages and decisions.

use super::cells::{code, json};
use super::{Column, FromRow, Row, ToRow, record};
use crate::records::assessment::{Decision, Policy};
use crate::records::channel::Outbound;
use crate::records::installation::Tally;
use crate::records::source::Source;
use crate::records::trigger::{Disposition, Thread, Trigger};
use crate::store::error::StoreResult;
use crate::why::Why;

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

impl ToRow for Trigger {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("id", &self.id),
            Column::fixed("source", &self.source),
            Column::fixed("thread_key", &self.thread_key),
            Column::fixed("actor", self.actor.as_ref()),
            Column::fixed("human", self.human),
            Column::fixed("addressed", self.addressed.map(code)),
            Column::fixed("text", &self.text),
            Column::fixed("meta", json(&self.meta)?),
            Column::fixed("channel", self.channel.as_ref().map(json).transpose()?),
            Column::fixed("url", self.url.as_ref()),
            Column::fixed("disposition", code(self.disposition)),
            Column::fixed("reason", self.reason.as_ref()),
            Column::fixed("at", self.at),
            Column::fixed("created_at", self.created_at),
        ])
    }
}

record!(Thread in "thread",
    "key, revision, watched, state");
impl FromRow for Thread {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { key: row.get()?, revision: row.get()?, watched: row.get()?, state: row.json()? })
    }
}

impl ToRow for Thread {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("key", &self.key),
            Column::revision(self.revision),
            Column::changing("watched", self.watched),
            Column::changing("state", json(&self.state)?),
        ])
    }
}

record!(Outbound in "channel_message",
    "id, revision, ticket_id, channel, thread, address, text, state, attempts, next_at, reason,
     coded_reason, created_at, updated_at, dismissed");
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
            reason: row.why()?,
            created_at: row.get()?,
            updated_at: row.get()?,
            dismissed: row.get()?,
        })
    }
}

impl ToRow for Outbound {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("id", &self.id),
            Column::revision(self.revision),
            Column::fixed("ticket_id", &self.ticket_id),
            Column::fixed("channel", &self.channel),
            Column::fixed("thread", &self.thread),
            Column::fixed("address", json(&self.address)?),
            Column::fixed("text", &self.text),
            Column::changing("state", code(self.state)),
            Column::changing("attempts", self.attempts),
            Column::changing("next_at", self.next_at),
            Column::changing("reason", self.reason.as_ref().map(Why::english)),
            Column::changing("coded_reason", self.reason.as_ref().and_then(Why::to_coded)),
            Column::fixed("created_at", self.created_at),
            Column::changing("updated_at", self.updated_at),
            Column::changing("dismissed", self.dismissed),
        ])
    }
}

record!(Decision in "semantic_decision",
    "id, revision, trigger_id, source, thread_key, state, verdict, reason, coded_reason, policy_rev,
     context, background, deferrals, next_at, created_at, updated_at");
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
            reason: row.why()?,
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

impl ToRow for Decision {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("id", &self.id),
            Column::revision(self.revision),
            Column::fixed("trigger_id", &self.trigger_id),
            Column::fixed("source", &self.source),
            Column::fixed("thread_key", &self.thread_key),
            Column::changing("state", code(self.state)),
            Column::changing("verdict", self.verdict.map(code)),
            Column::changing("reason", self.reason.as_ref().map(Why::english)),
            Column::changing("coded_reason", self.reason.as_ref().and_then(Why::to_coded)),
            Column::changing("policy_rev", self.policy_revision),
            Column::changing("context", json(&self.context)?),
            Column::changing("background", json(&self.background)?),
            Column::changing("deferrals", self.deferrals),
            Column::changing("next_at", self.next_at),
            Column::fixed("created_at", self.created_at),
            Column::changing("updated_at", self.updated_at),
            Column::fixed("gate_strength", "inferred"),
        ])
    }
}

record!(Policy in "policy_version",
    "revision, text, origin, created_at");
impl FromRow for Policy {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { revision: row.get()?, text: row.get()?, origin: row.get()?, created_at: row.get()? })
    }
}

impl ToRow for Policy {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("revision", self.revision),
            Column::fixed("text", &self.text),
            Column::fixed("origin", &self.origin),
            Column::fixed("created_at", self.created_at),
        ])
    }
}

impl FromRow for Tally {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        row.code()
    }
}
