//! Statements, and getting values in and out of columns.

use std::borrow::Cow;
use std::error::Error as _;

use concierge_ports::records::ids::{
    BlobId, HostId, MessageId, OutboundId, SessionId, SourceId, ThreadKey, TicketId, TriggerId,
};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::error::{StoreError, StoreResult};
use concierge_sql::{Cell, FromRow, Parameter, Row};
use deadpool_postgres::{Client, GenericClient, Transaction};
use serde::Serialize;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Error, IsolationLevel};

pub fn failed(error: impl ToString) -> StoreError {
    StoreError::Failed(error.to_string())
}

/// An error's message without the server's details, which can quote a row.
pub fn explain(error: &Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

pub fn failure(error: Error) -> StoreError {
    match error.code() {
        Some(&SqlState::T_R_DEADLOCK_DETECTED | &SqlState::T_R_SERIALIZATION_FAILURE) => StoreError::Conflict,
        Some(&SqlState::DISK_FULL) => StoreError::Full,
        _ => failed(explain(&error)),
    }
}

/// A transaction whose queries all see one state of the database.
pub async fn snapshot(client: &mut Client) -> StoreResult<Transaction<'_>> {
    let snapshot = client.build_transaction().isolation_level(IsolationLevel::RepeatableRead).read_only(true);
    snapshot.start().await.map_err(failure)
}

/// Escapes NUL, which PostgreSQL's text cannot hold. Escaped texts sort in the same order, and keep their prefixes.
pub fn escape(text: &str) -> String {
    text.replace('\x01', "\x01\x02").replace('\0', "\x01\x01")
}

fn unescape(text: String) -> String {
    if text.contains('\x01') { text.replace("\x01\x01", "\0").replace("\x01\x02", "\x01") } else { text }
}

/// A parameter with its type, so that the server need not guess it.
pub struct Value(Type, Box<dyn ToSql + Send + Sync>);

pub trait Bind: Sync {
    fn value(&self) -> Value;
}

macro_rules! bind {
    ($($sql:ident: $($rust:ty),+ => |$it:ident| $stored:expr;)*) => {$($(
        impl Bind for $rust {
            fn value(&self) -> Value {
                let $it = self;
                Value(Type::$sql, Box::new($stored))
            }
        }

        impl Bind for Option<$rust> {
            fn value(&self) -> Value {
                Value(Type::$sql, Box::new(self.as_ref().map(|$it| $stored)))
            }
        }
    )+)*};
}

bind! {
    BOOL: bool => |truth| *truth;
    INT8: u32 => |number| i64::from(*number);
    INT8: u64, usize => |number| i64::try_from(*number).unwrap_or(i64::MAX);
    INT8: Timestamp => |at| at.0;
    TEXT: String, &str => |text| escape(text);
    TEXT: TicketId, SessionId, MessageId, BlobId, ThreadKey, SourceId, TriggerId, OutboundId, HostId
        => |id| escape(id.as_str());
    TEXT_ARRAY: Vec<String> => |texts| texts.iter().map(|text| escape(text)).collect::<Vec<_>>();
    INT8_ARRAY: Vec<u64> => |numbers| numbers.iter().map(|number| number.cast_signed()).collect::<Vec<_>>();
    BOOL_ARRAY: Vec<bool> => |truths| truths.clone();
}

impl Bind for Parameter<'_> {
    fn value(&self) -> Value {
        match self {
            Self::Value(concierge_sql::Value::Bool(truth)) => truth.value(),
            Self::Value(concierge_sql::Value::Int(number)) => Value(Type::INT8, Box::new(*number)),
            Self::Value(concierge_sql::Value::Text(text)) => text.as_deref().value(),
            Self::Bytes(bytes) => Value(Type::BYTEA, Box::new(bytes.to_vec())),
            Self::Texts(texts) => texts.to_vec().value(),
        }
    }
}

/// An enum's stored code.
pub fn code(value: impl Into<&'static str>) -> &'static str {
    value.into()
}

pub fn json(value: &impl Serialize) -> StoreResult<String> {
    serde_json::to_string(value).map_err(failed)
}

pub struct Statement<'a> {
    sql: Cow<'a, str>,
    values: Vec<Value>,
}

impl<'a> Statement<'a> {
    pub fn new(sql: impl Into<Cow<'a, str>>, params: &[&dyn Bind]) -> Self {
        Self { sql: sql.into(), values: params.iter().map(|param| param.value()).collect() }
    }

    /// Preparing costs a round trip only the first time on each connection.
    pub async fn prepare(&self, client: &impl GenericClient) -> StoreResult<tokio_postgres::Statement> {
        let types: Vec<_> = self.values.iter().map(|value| value.0.clone()).collect();
        client.prepare_typed_cached(&self.sql, &types).await.map_err(failure)
    }

    pub fn params(&self) -> Vec<&(dyn ToSql + Sync)> {
        self.values.iter().map(|value| &*value.1 as _).collect()
    }

    pub async fn bytes(self, client: &impl GenericClient) -> StoreResult<Option<Vec<u8>>> {
        let row = client.query_opt(&self.prepare(client).await?, &self.params()).await.map_err(failure)?;
        row.map(|row| row.try_get(0)).transpose().map_err(failure)
    }

    pub async fn rows<T: FromRow>(self, client: &impl GenericClient) -> StoreResult<Vec<T>> {
        let rows = client.query(&self.prepare(client).await?, &self.params()).await.map_err(failure)?;
        rows.iter().map(|row| Row::new(cells(row).map_err(failure)?).get()).collect()
    }
}

fn cells(row: &tokio_postgres::Row) -> Result<Vec<Cell>, Error> {
    let cell = |(at, column): (usize, &tokio_postgres::Column)| {
        let cell = match *column.type_() {
            Type::INT8 => row.try_get::<_, Option<_>>(at)?.map(Cell::Int),
            Type::BOOL => row.try_get::<_, Option<bool>>(at)?.map(|truth| Cell::Int(truth.into())),
            _ => row.try_get::<_, Option<_>>(at)?.map(unescape).map(Cell::Text),
        };
        Ok(cell.unwrap_or(Cell::Null))
    };
    row.columns().iter().enumerate().map(cell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_loses_nothing_and_keeps_the_order() {
        let letters = ["", "\0", "\x01", "\x02", "a"];
        let texts = letters.map(|a| letters.map(|b| letters.map(|c| format!("{a}{b}{c}"))));
        let texts = texts.as_flattened().as_flattened();
        for text in texts {
            assert!(!escape(text).contains('\0'));
            assert_eq!(unescape(escape(text)), *text);
            assert!(texts.iter().all(|other| escape(text).cmp(&escape(other)) == text.cmp(other)));
        }
    }
}
