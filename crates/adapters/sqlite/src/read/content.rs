//! Messages, reports, blobs, edges and the log.

use async_trait::async_trait;
use concierge_ports::{
    Blob, BlobId, ContentStore, Edge, LogEntry, Message, MessageId, Report, StoreResult, ThreadKey, TicketId,
};
use rusqlite::{Result, Row};

use crate::SqliteStore;
use crate::sql::{Columns, Sql};

const MESSAGE: &str = "SELECT id, ticket_id, role, text, blob_id, request_id, created_at FROM message";

fn message(row: &Row) -> Result<Message> {
    let mut row = Columns::of(row);
    Ok(Message {
        id: row.id()?,
        ticket_id: row.id()?,
        role: row.get()?,
        text: row.get()?,
        blob_id: row.maybe_id()?,
        request_id: row.get()?,
        created_at: row.time()?,
    })
}

fn blob(row: &Row) -> Result<Blob> {
    let mut row = Columns::of(row);
    Ok(Blob { id: row.id()?, content: row.get()?, summary: row.get()?, created_at: row.time()? })
}

fn edge(row: &Row) -> Result<Edge> {
    let mut row = Columns::of(row);
    Ok(Edge { from: row.get()?, to: row.get()?, kind: row.get()?, created_at: row.time()? })
}

fn log_entry(row: &Row) -> Result<LogEntry> {
    let mut row = Columns::of(row);
    Ok(LogEntry { at: row.time()?, kind: row.get()?, ticket_id: row.maybe_id()?, detail: row.get()? })
}

#[async_trait]
impl ContentStore for SqliteStore {
    async fn message(&self, id: &MessageId) -> StoreResult<Option<Message>> {
        let params = [id.0.clone()];
        self.read(move |db| db.maybe(&format!("{MESSAGE} WHERE id = ?"), params, message)).await
    }

    async fn messages(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<Message>> {
        let sql = format!("{MESSAGE} WHERE ticket_id = ? ORDER BY created_at DESC, rowid DESC LIMIT ?");
        let params = (ticket.0.clone(), limit);
        self.read(move |db| db.reversed(&sql, params, message)).await
    }

    async fn thread_messages(&self, thread: &ThreadKey) -> StoreResult<Vec<Message>> {
        let sql = format!(
            "{MESSAGE} WHERE ticket_id IN (SELECT id FROM ticket WHERE thread_key = ?) ORDER BY created_at, rowid"
        );
        let params = [thread.0.clone()];
        self.read(move |db| db.all(&sql, params, message)).await
    }

    async fn report(&self, ticket: &TicketId, number: u32) -> StoreResult<Option<Report>> {
        let (sql, params) = ("SELECT body FROM report WHERE ticket_id = ? AND number = ?", (ticket.0.clone(), number));
        self.look_up(move |db| db.maybe(sql, params, |row| Columns::of(row).json())).await
    }

    async fn reports(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<Report>> {
        let sql = "SELECT body FROM report WHERE ticket_id = ? ORDER BY number DESC LIMIT ?";
        let params = (ticket.0.clone(), limit);
        self.read(move |db| db.reversed(sql, params, |row| Columns::of(row).json())).await
    }

    async fn blob(&self, id: &BlobId) -> StoreResult<Option<Blob>> {
        let (sql, params) = ("SELECT id, content, summary, created_at FROM blob WHERE id = ?", [id.0.clone()]);
        self.read(move |db| db.maybe(sql, params, blob)).await
    }

    async fn blob_summary(&self, id: &BlobId) -> StoreResult<Option<String>> {
        let params = [id.0.clone()];
        self.look_up(move |db| db.maybe("SELECT summary FROM blob WHERE id = ?", params, |row| row.get(0))).await
    }

    async fn edges_from(&self, reference: &str, limit: u32) -> StoreResult<Vec<Edge>> {
        let sql = "SELECT from_ref, to_ref, kind, created_at FROM ref_edge WHERE from_ref = ? ORDER BY created_at DESC, id DESC LIMIT ?";
        let params = (reference.to_owned(), limit);
        self.read(move |db| db.reversed(sql, params, edge)).await
    }

    async fn is_linked(&self, from: &str, to: &str) -> StoreResult<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM ref_edge WHERE from_ref = ? AND to_ref = ?)";
        let params = [from.to_owned(), to.to_owned()];
        self.look_up(move |db| db.one(sql, params, |row| row.get(0))).await
    }

    async fn log(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<LogEntry>> {
        let sql = "SELECT at, kind, ticket_id, detail FROM route_log WHERE ticket_id = ? ORDER BY id DESC LIMIT ?";
        let params = (ticket.0.clone(), limit);
        self.read(move |db| db.reversed(sql, params, log_entry)).await
    }
}
