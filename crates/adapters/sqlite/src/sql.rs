//! Running statements, and getting records in and out of columns.
//!
//! A limit is written `LIMIT +?`. With a bare parameter there, SQLite compiles the statement again for each call.

use std::fmt;

use concierge_ports::store::error::StoreError;
use concierge_sql::{Cell, FromRow, Record, last_with_prefix};
use rusqlite::types::{FromSqlError, ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Result, Row, ToSql, ffi};
use serde::Serialize;

pub trait Sql {
    /// Returns whether any row was written.
    fn run(&self, sql: &str, params: impl Params) -> Result<bool>;
    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>>;
    fn one<T>(&self, sql: &str, params: impl Params, read: impl FnOnce(&Row) -> Result<T>) -> Result<T>;

    fn maybe<T>(&self, sql: &str, params: impl Params, read: impl FnOnce(&Row) -> Result<T>) -> Result<Option<T>> {
        self.one(sql, params, read).optional()
    }

    /// For a query that picks the latest rows: the same rows, oldest first.
    fn reversed<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        Ok(self.all(sql, params, read)?.into_iter().rev().collect())
    }
}

impl Sql for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.prepare_cached(sql)?.execute(params)? > 0)
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.prepare_cached(sql)?.query_map(params, read)?.collect()
    }

    fn one<T>(&self, sql: &str, params: impl Params, read: impl FnOnce(&Row) -> Result<T>) -> Result<T> {
        self.prepare_cached(sql)?.query_row(params, read)
    }
}

/// Runs queries on one state of the database. Unlike rusqlite's transaction, it parses nothing anew.
pub fn snapshot<T>(db: &Connection, read: impl FnOnce() -> Result<T>) -> Result<T> {
    db.run("BEGIN", [])?;
    let rows = read();
    let ended = db.run("ROLLBACK", []);
    rows.and_then(|rows| ended.map(|_| rows))
}

pub fn failure(error: rusqlite::Error) -> StoreError {
    if is_disk_full(&error) { StoreError::Full } else { StoreError::Failed(error.to_string()) }
}

pub fn is_disk_full(error: &rusqlite::Error) -> bool {
    let cause = error.sqlite_error();
    cause.is_some_and(|cause| cause.code == ErrorCode::DiskFull || cause.extended_code == ffi::SQLITE_IOERR_SHMSIZE)
}

/// A value that is stored as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        json(&self.0)
    }
}

pub fn json(value: &impl Serialize) -> Result<ToSqlOutput<'static>> {
    let text = serde_json::to_string(value);
    Ok(text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.into())
}

pub fn cells(row: &Row) -> Result<Vec<Cell>> {
    let cell = |at| {
        Ok(match row.get_ref(at)? {
            ValueRef::Null => Cell::Null,
            ValueRef::Integer(number) => Cell::Int(number),
            // The JavaScript plugin stored some times as it was sent them, fractions included.
            ValueRef::Real(number) => Cell::Int(number as i64),
            ValueRef::Text(text) | ValueRef::Blob(text) => Cell::Text(String::from_utf8_lossy(text).into()),
        })
    };
    (0..row.as_ref().column_count()).map(cell).collect()
}

pub fn record<T: FromRow>(row: &Row) -> Result<T> {
    concierge_sql::Row::new(cells(row)?).get().map_err(|error| match error {
        StoreError::Failed(why) => FromSqlError::Other(why.into()).into(),
        other => FromSqlError::other(other).into(),
    })
}

/// Prints as the start of a query for that record.
pub struct Select(&'static str, &'static str);

impl Select {
    pub const fn of<T: Record>() -> Self {
        Self(T::COLUMNS, T::TABLE)
    }
}

impl fmt::Display for Select {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "SELECT {} FROM {}", self.0, self.1)
    }
}

/// An enum's stored code.
pub fn code(value: impl Into<&'static str>) -> &'static str {
    value.into()
}

/// The bounds of the texts that start with `prefix`, for `BETWEEN`, which an index can serve.
pub fn starting_with(prefix: &str) -> [String; 2] {
    [prefix.to_owned(), last_with_prefix(prefix)]
}
