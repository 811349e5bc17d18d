//! Writing a record from its cells. Each function returns whether a row was written.

use concierge_sql::{Column, ToRow, Value, insert_sql, update_sql};
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Error, Result, params_from_iter};

use crate::sql::Sql;

pub fn insert<T: ToRow>(db: &Connection, record: &T) -> Result<bool> {
    let cells = cells(record)?;
    run(db, &insert_sql(T::TABLE, &cells, '?'), &cells)
}

pub fn update<T: ToRow>(db: &Connection, record: &T) -> Result<bool> {
    let mut cells = cells(record)?;
    run(db, &update_sql(T::TABLE, &mut cells, '?'), &cells)
}

/// A record's first revision inserts it.
pub fn put(db: &Connection, record: &impl ToRow, revision: u64) -> Result<bool> {
    if revision == 1 { insert(db, record) } else { update(db, record) }
}

fn cells(record: &impl ToRow) -> Result<Vec<Column<'_>>> {
    record.cells().map_err(|error| Error::ToSqlConversionFailure(error.into()))
}

fn run(db: &Connection, sql: &str, cells: &[Column]) -> Result<bool> {
    let values = cells.iter().map(|cell| match &cell.value {
        Value::Bool(truth) => truth.map(|truth| ValueRef::Integer(truth.into())),
        Value::Int(number) => number.map(ValueRef::Integer),
        Value::Text(text) => text.as_deref().map(ValueRef::from),
    });
    db.run(sql, params_from_iter(values.map(|value| ToSqlOutput::Borrowed(value.unwrap_or(ValueRef::Null)))))
}
