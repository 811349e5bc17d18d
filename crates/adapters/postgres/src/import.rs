//! Taking in the whole history of another store.

use concierge_ports::store::error::StoreResult;
use concierge_sql::{Cell, Page, RowCounts, tables};
use deadpool_postgres::{Client, ClientWrapper};
use serde_json::{Map, Value};

use crate::PostgresStore;
use crate::schema::READ_FORMAT;
use crate::sql::{escape, failed, failure, json};
use crate::write::derived;

/// An import is one transaction. Dropping it closes its connection, and leaves the database as it was.
pub struct Import(ClientWrapper);

impl PostgresStore {
    /// Refuses a database that holds anything.
    pub async fn import(&self) -> StoreResult<Import> {
        let import = Import(Client::take(self.connection().await?));
        let begin = format!(
            "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; BEGIN;
             LOCK schema_version IN ACCESS SHARE MODE; LOCK {} IN EXCLUSIVE MODE; DELETE FROM standing WHERE revision = 0",
            tables().join(", ")
        );
        import.0.batch_execute(&begin).await.map_err(failure)?;
        self.guard_format(&import.0, READ_FORMAT).await?;
        match import.counts().await?.into_iter().find(|(_, rows)| *rows > 0) {
            None => Ok(import),
            Some((table, _)) => Err(failed(format!(
                "{} is not empty: its table {table} has rows. Copy into a new database, before any host starts on it",
                self.0.location
            ))),
        }
    }
}

impl Import {
    pub async fn add(&self, Page { table, columns, rows }: Page) -> StoreResult<()> {
        // Row numbers are not copied. The server gives new ones, in the same order.
        let is_kept = |column: &str| column != "seq" && !(column == "id" && ["ref_edge", "route_log"].contains(&table));
        let as_object = |row: Vec<Cell>| {
            let mut cells: Vec<_> = columns.iter().map(String::as_str).zip(row).collect();
            if table == "ticket" {
                cells.extend(derived(&cells));
            }
            let kept = cells.into_iter().filter(|(column, _)| is_kept(column));
            Map::from_iter(kept.map(|(column, cell)| (column.to_owned(), value(cell))))
        };
        let rows: Vec<_> = rows.into_iter().map(as_object).collect();
        let names = rows.iter().take(1).flat_map(Map::keys).map(|name| format!("\"{}\"", name.replace('"', "\"\"")));
        let names = names.collect::<Vec<_>>().join(", ");
        let sql = format!(
            "INSERT INTO {table} ({names}) SELECT {names} FROM json_populate_recordset(NULL::{table}, $1::text::json)"
        );
        self.0.execute(&sql, &[&json(&rows)?]).await.map(drop).map_err(failure)
    }

    /// Commits only if every table has as many rows as expected.
    pub async fn finish(self, expected: &RowCounts) -> StoreResult<()> {
        for (table, rows) in self.counts().await? {
            let wanted = expected.get(table).copied().unwrap_or_default();
            if rows != wanted {
                return Err(failed(format!("table {table} got {rows} rows of {wanted}, so nothing was copied")));
            }
        }
        self.0.batch_execute(&format!("ANALYZE {}; COMMIT", tables().join(", "))).await.map_err(failure)
    }

    async fn counts(&self) -> StoreResult<RowCounts> {
        let counts =
            tables().iter().map(|table| format!("(SELECT count(*) FROM {table})")).collect::<Vec<_>>().join(", ");
        let row = self.0.query_one(&format!("SELECT {counts}"), &[]).await.map_err(failure)?;
        Ok(tables().into_iter().enumerate().map(|(at, table)| (table, row.get::<_, i64>(at).unsigned_abs())).collect())
    }
}

fn value(cell: Cell) -> Value {
    match cell {
        Cell::Null => Value::Null,
        Cell::Int(number) => number.into(),
        Cell::Text(text) => escape(&text).into(),
    }
}
