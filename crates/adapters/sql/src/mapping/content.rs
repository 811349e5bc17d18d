//! The rows of what belongs to a Ticket: its subscriptions, messages, reports, log and result.

use concierge_ports::records::content::{Blob, Edge, LogEntry, Message};
use concierge_ports::records::report::Report;
use concierge_ports::records::result::StoredResult;
use concierge_ports::records::ticket::Subscription;
use concierge_ports::store::error::StoreResult;
use concierge_ports::why::Why;

use crate::encoding::{CodeOrDefault, Encoding, Json};
use crate::record::{Record, record};
use crate::row::{FromRow, Row};

record! {
    subscription: Subscription in "subscription";
    fields {
        Key ticket_id,
        Key thread_key,
        Fixed origin as CodeOrDefault,
        Fixed created_at,
    }
}

record! {
    message: Message in "message";
    fields {
        Key id,
        Fixed ticket_id,
        Fixed role,
        Fixed text,
        Fixed blob_id,
        Fixed request_id,
        Fixed created_at,
    }
}

record! {
    blob: Blob in "blob";
    fields {
        Key id,
        Fixed content,
        Fixed summary,
        Fixed created_at,
    }
    write_only {
        Fixed bytes = blob.content.len() as u64,
    }
}

record! {
    edge: Edge in "ref_edge";
    fields {
        Key from in "from_ref",
        Key to in "to_ref",
        Key kind,
        Fixed created_at,
    }
}

record! {
    entry: LogEntry in "route_log";
    fields {
        Fixed at,
        Fixed kind,
        Fixed ticket_id,
    }
    computed {
        Fixed detail: Option<String> = entry.detail.as_ref().map(Why::english),
        Fixed coded_detail: Option<String> = entry.detail.as_ref().and_then(Why::to_coded),
    }
    read_into {
        detail = detail.map(|text| Why::from_columns(text, coded_detail.as_deref()));
    }
}

record! {
    result: StoredResult in "result";
    fields {
        Key ticket in "ticket_id",
        Revision revision,
        Changing manifest as Json,
    }
}

impl Record for Report {
    const TABLE: &str = "report";
    const COLUMNS: &str = "body";
}

impl FromRow for Report {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Json::read(row)
    }
}
