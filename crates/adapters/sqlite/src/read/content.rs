//! Messages, reports, blobs, edges and the log.

use async_trait::async_trait;
use concierge_ports::records::attachment::CONTENT_PREFIX;
use concierge_ports::records::content::{Blob, Edge, LogEntry, Message};
use concierge_ports::records::ids::{BlobId, MessageId, ThreadKey, TicketId};
use concierge_ports::records::report::Report;
use concierge_ports::records::result::{ResultPart, StoredResult};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::ContentStore;

use crate::SqliteStore;
use crate::sql::{Select, Sql, record};

const BLOB: Select = Select::of::<Blob>();
const EDGE: Select = Select::of::<Edge>();
const LOG_ENTRY: Select = Select::of::<LogEntry>();
const REPORT: Select = Select::of::<Report>();
const RESULT: Select = Select::of::<StoredResult>();
const MESSAGE: Select = Select::of::<Message>();

#[async_trait]
impl ContentStore for SqliteStore {
    async fn message(&self, id: &MessageId) -> StoreResult<Option<Message>> {
        let params = [id.0.clone()];
        self.read(move |db| db.maybe(&format!("{MESSAGE} WHERE id = ?"), params, record)).await
    }

    async fn messages(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<Message>> {
        let sql = format!("{MESSAGE} WHERE ticket_id = ? ORDER BY created_at DESC, rowid DESC LIMIT +?");
        let params = (ticket.0.clone(), limit);
        self.read(move |db| db.reversed(&sql, params, record)).await
    }

    async fn thread_messages(&self, thread: &ThreadKey) -> StoreResult<Vec<Message>> {
        let sql = format!(
            "{MESSAGE} WHERE ticket_id IN (SELECT id FROM ticket WHERE thread_key = ?) ORDER BY created_at, rowid"
        );
        let params = [thread.0.clone()];
        self.read(move |db| db.all(&sql, params, record)).await
    }

    async fn report(&self, ticket: &TicketId, number: u32) -> StoreResult<Option<Report>> {
        let (sql, params) = (format!("{REPORT} WHERE ticket_id = ? AND number = ?"), (ticket.0.clone(), number));
        self.look_up(move |db| db.maybe(&sql, params, record)).await
    }

    async fn reports(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<Report>> {
        let sql = format!("{REPORT} WHERE ticket_id = ? ORDER BY number DESC LIMIT +?");
        let params = (ticket.0.clone(), limit);
        self.read(move |db| db.reversed(&sql, params, record)).await
    }

    async fn blob(&self, id: &BlobId) -> StoreResult<Option<Blob>> {
        let (sql, params) = (format!("{BLOB} WHERE id = ?"), [id.0.clone()]);
        self.read(move |db| db.maybe(&sql, params, record)).await
    }

    async fn blob_summary(&self, id: &BlobId) -> StoreResult<Option<String>> {
        let params = [id.0.clone()];
        self.look_up(move |db| db.maybe("SELECT summary FROM blob WHERE id = ?", params, |row| row.get(0))).await
    }

    async fn result(&self, ticket: &TicketId) -> StoreResult<Option<StoredResult>> {
        let (sql, params) = (format!("{RESULT} WHERE ticket_id = ?"), [ticket.0.clone()]);
        self.look_up(move |db| db.maybe(&sql, params, record)).await
    }

    async fn result_part(&self, ticket: &TicketId, part: &ResultPart) -> StoreResult<Option<Vec<u8>>> {
        let sql = "SELECT content FROM result_part WHERE ticket_id = ? AND name = ?";
        let params = [ticket.0.clone(), part.name()];
        self.read(move |db| db.maybe(sql, params, |row| row.get(0))).await
    }

    async fn attached_contents(&self) -> StoreResult<Vec<TicketId>> {
        let sql = "SELECT DISTINCT ticket_id FROM result_part WHERE ticket_id >= ? AND ticket_id < ?";
        self.read(move |db| db.all(sql, crate::sql::starting_with(CONTENT_PREFIX), record)).await
    }

    async fn edges_from(&self, reference: &str, limit: u32) -> StoreResult<Vec<Edge>> {
        let sql = format!("{EDGE} WHERE from_ref = ? ORDER BY created_at DESC, id DESC LIMIT +?");
        let params = (reference.to_owned(), limit);
        self.read(move |db| db.reversed(&sql, params, record)).await
    }

    async fn edges_to(&self, reference: &str, limit: u32) -> StoreResult<Vec<Edge>> {
        let sql = format!("{EDGE} WHERE to_ref = ? ORDER BY id LIMIT +?");
        let params = (reference.to_owned(), limit);
        self.read(move |db| db.all(&sql, params, record)).await
    }

    async fn is_linked(&self, from: &str, to: &str) -> StoreResult<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM ref_edge WHERE from_ref = ? AND to_ref = ?)";
        let params = [from.to_owned(), to.to_owned()];
        self.look_up(move |db| db.one(sql, params, |row| row.get(0))).await
    }

    async fn log(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<LogEntry>> {
        let sql = format!("{LOG_ENTRY} WHERE ticket_id = ? ORDER BY id DESC LIMIT +?");
        let params = (ticket.0.clone(), limit);
        self.read(move |db| db.reversed(&sql, params, record)).await
    }
}
