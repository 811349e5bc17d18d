//! Reading values from the cells of a row.

use std::str::FromStr;

use concierge_ports::records::time::Timestamp;
use concierge_ports::store::error::{StoreError, StoreResult};

/// One column of a row as a store has read it. A boolean is zero or one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    Null,
    Int(i64),
    Text(String),
}

/// A value that can be read from the next cells of a row.
pub trait FromRow: Sized {
    fn from_row(row: &mut Row) -> StoreResult<Self>;
}

/// The cells of one row, which are read from left to right.
#[derive(Clone, Debug)]
pub struct Row(std::vec::IntoIter<Cell>);

pub(crate) fn damaged(why: impl std::fmt::Display) -> StoreError {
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
