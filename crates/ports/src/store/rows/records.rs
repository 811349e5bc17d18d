//! The rows of Tickets, Routers and the installation.

use super::cells::{code, json};
use super::{Column, FromRow, Row, ToRow, record};
use crate::records::content::{Blob, Edge, LogEntry, Message};
use crate::records::host::Host;
use crate::records::installation::{Alert, Installation};
use crate::records::report::Report;
use crate::records::router::{AskMemo, Notice, Router, RouterId};
use crate::records::ticket::{Priority, Subscription, Ticket};
use crate::records::tokens::{Spending, Tokens};
use crate::store::board::TicketClass;
use crate::store::effect::Effect;
use crate::store::error::StoreResult;
use crate::why::Why;

record!(Ticket in "ticket",
    "id, revision, title, thread_key, router_session, intent, origin, source_origin, leads,
     reopened_from, created_at, status, session_id, updated_at, started_at, ended_at, rounds, last_report,
     last_report_state, failure, blocked_retries, nudged_at, holds, priority, wake_at, host, needs, test, state");
impl FromRow for Ticket {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            id: row.get()?,
            revision: row.get()?,
            title: row.get()?,
            thread_key: row.get()?,
            router_session: row.get()?,
            intent: row.get()?,
            origin: row.maybe_code()?.unwrap_or_default(),
            source_origin: row.get()?,
            leads: row.lenient_json()?,
            reopened_from: row.get()?,
            created_at: row.get()?,
            status: row.code()?,
            session_id: row.get()?,
            updated_at: row.get()?,
            started_at: row.get()?,
            ended_at: row.get()?,
            rounds: row.get()?,
            last_report: row.get()?,
            last_report_state: row.maybe_code()?,
            failure: row.get()?,
            blocked_retries: row.get()?,
            nudged_at: row.get()?,
            holds: row.json()?,
            priority: match row.get::<i64>()? {
                0 => Priority::High,
                1 => Priority::Normal,
                _ => Priority::Low,
            },
            wake_at: row.get()?,
            host: row.get()?,
            needs: row.maybe_code()?,
            test: row.get()?,
            state: row.json()?,
        })
    }
}

impl ToRow for Ticket {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("id", &self.id),
            Column::revision(self.revision),
            Column::fixed("title", &self.title),
            Column::fixed("thread_key", &self.thread_key),
            Column::fixed("router_session", self.router_session.as_ref()),
            Column::fixed("intent", &self.intent),
            Column::fixed("origin", code(self.origin)),
            Column::fixed("source_origin", self.source_origin.as_ref()),
            Column::fixed("leads", (!self.leads.is_empty()).then(|| json(&self.leads)).transpose()?),
            Column::fixed("reopened_from", self.reopened_from.as_ref()),
            Column::fixed("created_at", self.created_at),
            Column::changing("status", code(self.status)),
            Column::changing("session_id", self.session_id.as_ref()),
            Column::changing("updated_at", self.updated_at),
            Column::changing("started_at", self.started_at),
            Column::changing("ended_at", self.ended_at),
            Column::changing("rounds", self.rounds),
            Column::changing("last_report", self.last_report.as_ref()),
            Column::changing("last_report_state", self.last_report_state.map(code)),
            Column::changing("failure", self.failure.as_ref()),
            Column::changing("blocked_retries", self.blocked_retries),
            Column::changing("nudged_at", self.nudged_at),
            Column::changing("holds", json(&self.holds)?),
            Column::changing("priority", self.priority as u32),
            Column::changing("wake_at", self.wake_at),
            Column::changing("host", self.host.as_ref()),
            Column::changing("needs", self.needs.map(code)),
            Column::changing("test", self.test),
            Column::changing("landing", self.state.landing.as_ref().map(|landing| code(landing.state))),
            Column::changing("state", json(&self.state)?),
        ])
    }
}

record!(Subscription in "subscription",
    "ticket_id, thread_key, origin, created_at");
impl FromRow for Subscription {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        let (ticket_id, thread_key) = (row.get()?, row.get()?);
        Ok(Self { ticket_id, thread_key, origin: row.maybe_code()?.unwrap_or_default(), created_at: row.get()? })
    }
}

impl ToRow for Subscription {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("ticket_id", &self.ticket_id),
            Column::key("thread_key", &self.thread_key),
            Column::fixed("origin", code(self.origin)),
            Column::fixed("created_at", self.created_at),
        ])
    }
}

record!(Message in "message",
    "id, ticket_id, role, text, blob_id, request_id, created_at");
impl FromRow for Message {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            id: row.get()?,
            ticket_id: row.get()?,
            role: row.get()?,
            text: row.get()?,
            blob_id: row.get()?,
            request_id: row.get()?,
            created_at: row.get()?,
        })
    }
}

impl ToRow for Message {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("id", &self.id),
            Column::fixed("ticket_id", &self.ticket_id),
            Column::fixed("role", &self.role),
            Column::fixed("text", self.text.as_ref()),
            Column::fixed("blob_id", self.blob_id.as_ref()),
            Column::fixed("request_id", self.request_id.as_ref()),
            Column::fixed("created_at", self.created_at),
        ])
    }
}

record!(Blob in "blob",
    "id, content, summary, created_at");
impl FromRow for Blob {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { id: row.get()?, content: row.get()?, summary: row.get()?, created_at: row.get()? })
    }
}

impl ToRow for Blob {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("id", &self.id),
            Column::fixed("content", &self.content),
            Column::fixed("summary", &self.summary),
            Column::fixed("created_at", self.created_at),
            Column::fixed("bytes", self.content.len()),
        ])
    }
}

record!(Edge in "ref_edge",
    "from_ref, to_ref, kind, created_at");
impl FromRow for Edge {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { from: row.get()?, to: row.get()?, kind: row.get()?, created_at: row.get()? })
    }
}

record!(LogEntry in "route_log",
    "at, kind, ticket_id, detail, coded_detail");
impl FromRow for LogEntry {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { at: row.get()?, kind: row.get()?, ticket_id: row.get()?, detail: row.why()? })
    }
}

impl ToRow for LogEntry {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::fixed("at", self.at),
            Column::fixed("kind", &self.kind),
            Column::fixed("ticket_id", self.ticket_id.as_ref()),
            Column::fixed("detail", self.detail.as_ref().map(Why::english)),
            Column::fixed("coded_detail", self.detail.as_ref().and_then(Why::to_coded)),
        ])
    }
}

record!(Router in "router",
    "host, session, revision, owes_answer, state");
impl FromRow for Router {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { id: row.get()?, revision: row.get()?, owes_answer: row.get()?, state: row.json()? })
    }
}

impl ToRow for Router {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("host", &self.id.host),
            Column::key("session", &self.id.session),
            Column::revision(self.revision),
            Column::changing("owes_answer", self.owes_answer),
            Column::changing("state", json(&self.state)?),
        ])
    }
}

record!(AskMemo in "ask_memo",
    "host, session, digest, ticket_id, at");
impl FromRow for AskMemo {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { router: row.get()?, digest: row.get()?, ticket_id: row.get()?, at: row.get()? })
    }
}

record!(Notice in "notice",
    "host, session, key, producer, ticket_id, body, created_at");
impl FromRow for Notice {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            to: row.get()?,
            key: row.get()?,
            producer: row.code()?,
            ticket_id: row.get()?,
            body: row.json()?,
            created_at: row.get()?,
        })
    }
}

impl ToRow for Notice {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("host", &self.to.host),
            Column::key("session", &self.to.session),
            Column::key("key", &self.key),
            Column::fixed("producer", code(self.producer)),
            Column::fixed("ticket_id", self.ticket_id.as_ref()),
            Column::fixed("body", json(&self.body)?),
            Column::fixed("created_at", self.created_at),
        ])
    }
}

record!(Effect in "effect",
    "id, host, lane, action, attempts, due_at, last_error, created_at");
impl FromRow for Effect {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self {
            id: row.get()?,
            host: row.get()?,
            lane: row.get()?,
            action: row.json()?,
            attempts: row.get()?,
            due_at: row.get()?,
            last_error: row.get()?,
            created_at: row.get()?,
        })
    }
}

impl ToRow for Effect {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("id", &self.id),
            Column::fixed("host", &self.host),
            Column::fixed("lane", &self.lane),
            Column::fixed("action", json(&self.action)?),
            Column::fixed("attempts", self.attempts),
            Column::fixed("due_at", self.due_at),
            Column::fixed("last_error", self.last_error.as_ref()),
            Column::fixed("created_at", self.created_at),
        ])
    }
}

record!(Installation in "standing",
    "revision, state");
impl FromRow for Installation {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { revision: row.get()?, state: row.json()? })
    }
}

impl ToRow for Installation {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![Column::revision(self.revision), Column::changing("state", json(&self.state)?)])
    }
}

record!(Host in "host",
    "id, revision, state");
impl FromRow for Host {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { id: row.get()?, revision: row.get()?, state: row.json()? })
    }
}

impl ToRow for Host {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("id", &self.id),
            Column::revision(self.revision),
            Column::changing("state", json(&self.state)?),
        ])
    }
}

record!(Alert in "alert",
    "id, why, detail, coded_detail, raised_at");
impl FromRow for Alert {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { id: row.get()?, why: row.get()?, detail: row.why()?.unwrap_or_default(), raised_at: row.get()? })
    }
}

record!(Report in "report", "body");
impl FromRow for Report {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        row.json()
    }
}

record!(Tokens in "daily_spend", "input, output, cache_read");
impl FromRow for Tokens {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { input: row.get()?, output: row.get()?, cache_read: row.get()? })
    }
}

impl FromRow for Spending {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { day: row.get()?, ticket: row.get()?, project: row.get()?, model: row.get()?, tokens: row.get()? })
    }
}

impl FromRow for TicketClass {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { test: row.get()?, status: row.code()?, needy: row.get()? })
    }
}

impl FromRow for RouterId {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { host: row.get()?, session: row.get()? })
    }
}
