//! Records as the rows of tables. Every store has the same tables and columns, so they all read and write a row alike.

mod cells;
mod format;
mod history;
mod ids;
mod outside;
mod records;
mod results;
mod schedules;

use std::str::FromStr;

use serde::de::DeserializeOwned;

use crate::records::time::Timestamp;
use crate::store::error::{StoreError, StoreResult};
use crate::why::Why;

pub use cells::{Column, IntoValue, Role, ToRow, Value, insert_sql, update_sql};
pub use format::NewerFormat;
pub use history::{Page, RowCounts, TABLES, tables};
pub use schedules::NEXT_SCHEDULE;

/// A truth value is zero or one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    Null,
    Int(i64),
    Text(String),
}

/// What can be read from the next cells of a row.
pub trait FromRow: Sized {
    fn from_row(row: &mut Row) -> StoreResult<Self>;
}

/// A record with a table of its own.
pub trait Record: FromRow {
    const TABLE: &str;
    /// In the order in which they are read.
    const COLUMNS: &str;
}

macro_rules! record {
    ($record:ident in $table:literal, $columns:literal) => {
        impl super::Record for $record {
            const TABLE: &str = $table;
            const COLUMNS: &str = $columns;
        }
    };
}
use record;

/// Is read from left to right.
#[derive(Clone, Debug)]
pub struct Row(std::vec::IntoIter<Cell>);

fn damaged(why: impl std::fmt::Display) -> StoreError {
    StoreError::Failed(format!("a row is damaged: {why}"))
}

impl Row {
    pub fn new(cells: Vec<Cell>) -> Self {
        Self(cells.into_iter())
    }

    pub fn get<T: FromRow>(&mut self) -> StoreResult<T> {
        T::from_row(self)
    }

    pub fn code<T: FromStr>(&mut self) -> StoreResult<T> {
        let code: String = self.get()?;
        code.parse().map_err(|_| damaged(format!("{code} is not a known code")))
    }

    /// A code that we do not know reads as none.
    pub fn maybe_code<T: FromStr>(&mut self) -> StoreResult<Option<T>> {
        Ok(self.get::<Option<String>>()?.and_then(|code| code.parse().ok()))
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> StoreResult<T> {
        serde_json::from_str(&self.get::<String>()?).map_err(damaged)
    }

    /// A reason has two columns: its English text, and then its coded value.
    pub fn why(&mut self) -> StoreResult<Option<Why>> {
        let (text, coded): (Option<String>, Option<String>) = self.get()?;
        Ok(text.map(|text| Why::from_columns(text, coded.as_deref())))
    }

    /// For the JavaScript plugin's columns, where damaged JSON reads as empty.
    pub fn lenient_json<T: DeserializeOwned + Default>(&mut self) -> StoreResult<T> {
        Ok(self.get::<Option<String>>()?.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }
}

impl FromRow for String {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        match row.0.next() {
            Some(Cell::Text(text)) => Ok(text),
            _ => Err(damaged("a text is missing")),
        }
    }
}

impl FromRow for i64 {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        match row.0.next() {
            Some(Cell::Int(number)) => Ok(number),
            _ => Err(damaged("a number is missing")),
        }
    }
}

impl FromRow for u64 {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        row.get::<i64>()?.try_into().map_err(damaged)
    }
}

impl FromRow for u32 {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        row.get::<i64>()?.try_into().map_err(damaged)
    }
}

impl FromRow for bool {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(row.get::<i64>()? != 0)
    }
}

impl FromRow for Timestamp {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        row.get().map(Self)
    }
}

/// A null stands for none.
impl<T: FromRow> FromRow for Option<T> {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        if row.0.as_slice().first() == Some(&Cell::Null) {
            row.0.next();
            return Ok(None);
        }
        row.get().map(Some)
    }
}

impl<A: FromRow, B: FromRow> FromRow for (A, B) {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok((row.get()?, row.get()?))
    }
}
