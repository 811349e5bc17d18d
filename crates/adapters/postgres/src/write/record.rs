//! Writing a record from its cells. Each step is a guard: it must write a row.

use concierge_ports::store::error::StoreResult;
use concierge_sql::{Column, ToRow, insert_sql, update_sql};

use super::Step;
use crate::sql::{Bind, Statement};

pub fn insert<T: ToRow>(record: &T) -> StoreResult<Step> {
    Ok(insert_cells(T::TABLE, record.cells()?))
}

pub fn update<T: ToRow>(record: &T) -> StoreResult<Step> {
    Ok(update_cells(T::TABLE, record.cells()?))
}

/// A record's first revision inserts it.
pub fn put(record: &impl ToRow, revision: u64) -> StoreResult<Step> {
    if revision == 1 { insert(record) } else { update(record) }
}

pub fn insert_cells(table: &str, cells: Vec<Column>) -> Step {
    step(insert_sql(table, &cells, '$'), &cells)
}

pub fn update_cells(table: &str, mut cells: Vec<Column>) -> Step {
    step(update_sql(table, &mut cells, '$'), &cells)
}

fn step(sql: String, cells: &[Column]) -> Step {
    let values: Vec<&dyn Bind> = cells.iter().map(|cell| &cell.value as _).collect();
    Step { statement: Statement::new(sql, &values), is_guard: true }
}
