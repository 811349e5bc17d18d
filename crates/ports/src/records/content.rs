//! The texts around a Ticket, and the links between them.

use serde::Serialize;

use crate::records::ids::{BlobId, MessageId, TicketId};
use crate::records::time::Timestamp;
use crate::why::{InEnglish, Why};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: MessageId,
    pub ticket_id: TicketId,
    /// `operator`, `concierge`, or an origin (`router`, `source`, `test`).
    pub role: String,
    /// Either this or `blob_id` is set.
    pub text: Option<String>,
    pub blob_id: Option<BlobId>,
    /// For an answer: the reference of the report that asked. The JavaScript plugin kept the id of an ask here.
    pub request_id: Option<String>,
    pub created_at: Timestamp,
}

/// Text too long to pass inline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    pub id: BlobId,
    pub content: String,
    pub summary: String,
    pub created_at: Timestamp,
}

/// A derivation between two references, such as `report:t-1` citing `blob:blob-2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: String,
    pub to: String,
    pub kind: String,
    pub created_at: Timestamp,
}

/// A line of the audit trail, `route_log`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    pub at: Timestamp,
    pub kind: String,
    pub ticket_id: Option<TicketId>,
    #[serde(serialize_with = "serde_with::As::<Option<InEnglish>>::serialize")]
    pub detail: Option<Why>,
}
