//! Running statements, and getting records in and out of columns.

use std::str::FromStr;

use concierge_ports::{StoreError, Timestamp};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Result, Row, ToSql, ffi};
use serde::Serialize;
use serde::de::DeserializeOwned;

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

pub fn failure(error: rusqlite::Error) -> StoreError {
    match error.sqlite_error() {
        Some(cause) if cause.code == ErrorCode::DiskFull || cause.extended_code == ffi::SQLITE_IOERR_SHMSIZE => {
            StoreError::Full
        }
        _ => StoreError::Failed(error.to_string()),
    }
}

/// A value that is stored as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(&self.0);
        Ok(text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.into())
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

struct Code<T>(T);

impl<T: FromStr> FromSql for Code<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(|_| FromSqlError::InvalidType)
    }
}

/// Reads a row's columns from left to right.
pub struct Columns<'a> {
    row: &'a Row<'a>,
    next: usize,
}

impl<'a> Columns<'a> {
    pub fn of(row: &'a Row<'a>) -> Self {
        Self { row, next: 0 }
    }

    pub fn get<T: FromSql>(&mut self) -> Result<T> {
        self.next += 1;
        self.row.get(self.next - 1)
    }

    pub fn id<T: From<String>>(&mut self) -> Result<T> {
        self.get::<String>().map(T::from)
    }

    pub fn maybe_id<T: From<String>>(&mut self) -> Result<Option<T>> {
        Ok(self.get::<Option<String>>()?.map(T::from))
    }

    pub fn time(&mut self) -> Result<Timestamp> {
        // The JavaScript plugin stored some times as it was sent them, fractions included.
        Ok(Timestamp(self.get::<f64>()? as i64))
    }

    pub fn maybe_time(&mut self) -> Result<Option<Timestamp>> {
        Ok(self.get::<Option<f64>>()?.map(|millis| Timestamp(millis as i64)))
    }

    pub fn code<T: FromStr>(&mut self) -> Result<T> {
        Ok(self.get::<Code<T>>()?.0)
    }

    /// A code that we do not know reads as none.
    pub fn maybe_code<T: FromStr>(&mut self) -> Result<Option<T>> {
        Ok(self.get::<Option<String>>()?.and_then(|code| code.parse().ok()))
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        Ok(self.get::<Json<T>>()?.0)
    }

    /// For the JavaScript plugin's columns, where damaged JSON reads as empty.
    pub fn lenient_json<T: DeserializeOwned + Default>(&mut self) -> Result<T> {
        Ok(self.get::<Option<String>>()?.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }
}

/// An enum's stored code.
pub fn code(value: impl Into<&'static str>) -> &'static str {
    value.into()
}

pub fn millis(at: Option<Timestamp>) -> Option<i64> {
    at.map(|at| at.0)
}

/// The bounds of the texts that start with `prefix`, for `BETWEEN`, which an index can serve.
pub fn starting_with(prefix: &str) -> [String; 2] {
    [prefix.to_owned(), format!("{prefix}{0}{0}", char::MAX)]
}
