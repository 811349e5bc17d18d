//! Messages, reports, blobs, edges and the log.

use async_trait::async_trait;
use concierge_ports::records::attachment::CONTENT_PREFIX;
use concierge_ports::records::content::{Blob, Edge, LogEntry, Message};
use concierge_ports::records::ids::{BlobId, MessageId, ThreadKey, TicketId};
use concierge_ports::records::report::Report;
use concierge_ports::records::result::{ResultPart, StoredResult};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::ContentStore;

use crate::PostgresStore;

#[async_trait]
impl ContentStore for PostgresStore {
    async fn message(&self, id: &MessageId) -> StoreResult<Option<Message>> {
        self.find("WHERE id = $1", &[id]).await
    }

    async fn messages(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<Message>> {
        self.reversed("WHERE ticket_id = $1 ORDER BY created_at DESC, seq DESC LIMIT $2", &[ticket, &limit]).await
    }

    async fn thread_messages(&self, thread: &ThreadKey) -> StoreResult<Vec<Message>> {
        let clauses = "WHERE ticket_id IN (SELECT id FROM ticket WHERE thread_key = $1) ORDER BY created_at, seq";
        self.select(clauses, &[thread]).await
    }

    async fn report(&self, ticket: &TicketId, number: u32) -> StoreResult<Option<Report>> {
        self.find("WHERE ticket_id = $1 AND number = $2", &[ticket, &number]).await
    }

    async fn reports(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<Report>> {
        self.reversed("WHERE ticket_id = $1 ORDER BY number DESC LIMIT $2", &[ticket, &limit]).await
    }

    async fn blob(&self, id: &BlobId) -> StoreResult<Option<Blob>> {
        self.find("WHERE id = $1", &[id]).await
    }

    async fn blob_summary(&self, id: &BlobId) -> StoreResult<Option<String>> {
        self.maybe("SELECT summary FROM blob WHERE id = $1", &[id]).await
    }

    async fn result(&self, ticket: &TicketId) -> StoreResult<Option<StoredResult>> {
        self.find("WHERE ticket_id = $1", &[ticket]).await
    }

    async fn result_part(&self, ticket: &TicketId, part: &ResultPart) -> StoreResult<Option<Vec<u8>>> {
        self.bytes("SELECT content FROM result_part WHERE ticket_id = $1 AND name = $2", &[ticket, &part.name()]).await
    }

    async fn attached_contents(&self) -> StoreResult<Vec<TicketId>> {
        self.all("SELECT DISTINCT ticket_id FROM result_part WHERE starts_with(ticket_id, $1)", &[&CONTENT_PREFIX])
            .await
    }

    async fn edges_from(&self, reference: &str, limit: u32) -> StoreResult<Vec<Edge>> {
        self.reversed("WHERE from_ref = $1 ORDER BY created_at DESC, id DESC LIMIT $2", &[&reference, &limit]).await
    }

    async fn edges_to(&self, reference: &str, limit: u32) -> StoreResult<Vec<Edge>> {
        self.select("WHERE to_ref = $1 ORDER BY id LIMIT $2", &[&reference, &limit]).await
    }

    async fn is_linked(&self, from: &str, to: &str) -> StoreResult<bool> {
        let sql = "SELECT EXISTS (SELECT FROM ref_edge
            WHERE from_ref = $1 AND hashtextextended(to_ref, 0) = hashtextextended($2, 0) AND to_ref = $2)";
        self.one(sql, &[&from, &to]).await
    }

    async fn log(&self, ticket: &TicketId, limit: u32) -> StoreResult<Vec<LogEntry>> {
        self.reversed("WHERE ticket_id = $1 ORDER BY id DESC LIMIT $2", &[ticket, &limit]).await
    }
}
