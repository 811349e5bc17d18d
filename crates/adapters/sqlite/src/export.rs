//! Reading out the whole history.

use concierge_ports::store::error::StoreResult;
use concierge_sql::{Cell, Page, RowCounts, tables};
use rusqlite::{Connection, Result};
use tokio::sync::mpsc::Sender;

use crate::SqliteStore;
use crate::sql::{Sql, cells};

/// The size of one page of rows, which bounds the memory however long the texts are.
const PAGE_BYTES: usize = 1 << 20;

impl SqliteStore {
    /// Sends every row as of one moment, and returns the counts. It does not work on a database in memory.
    pub async fn export(&self, pages: Sender<Page>) -> StoreResult<RowCounts> {
        self.read(move |db| {
            let moment = db.unchecked_transaction()?;
            tables().into_iter().map(|table| Ok((table, export(&moment, table, &pages)?))).collect()
        })
        .await
    }
}

fn export(db: &Connection, table: &'static str, pages: &Sender<Page>) -> Result<u64> {
    // This leaves out computed columns.
    let columns: Vec<String> = db.all("SELECT name FROM pragma_table_info(?)", [table], |row| row.get(0))?;
    let is_unordered: bool = db.one("SELECT wr FROM pragma_table_list(?)", [table], |row| row.get(0))?;
    let order = if is_unordered { "" } else { "ORDER BY rowid" };
    let source = match table {
        // The JavaScript plugin could store an edge twice.
        "ref_edge" => "ref_edge WHERE id IN (SELECT min(id) FROM ref_edge GROUP BY from_ref, to_ref, kind)",
        table => table,
    };
    let cell = |column: &String| match (table, column.as_str()) {
        // A cell holds no bytes, so they travel in the text form that PostgreSQL has for them.
        ("result_part", "content") => r"'\x' || hex(content)".into(),
        _ => format!("\"{column}\""),
    };
    let selected = columns.iter().map(cell).collect::<Vec<_>>().join(", ");
    let mut statement = db.prepare(&format!("SELECT {selected} FROM {source} {order}"))?;
    let mut rows = statement.query_map([], cells)?.peekable();
    while rows.peek().is_some() {
        let (mut page, mut bytes) = (Page { table, columns: columns.clone(), rows: Vec::new() }, 0);
        while let Some(row) = rows.next_if(|_| bytes < PAGE_BYTES).transpose()? {
            bytes += row.iter().map(|cell| if let Cell::Text(text) = cell { 8 + text.len() } else { 8 }).sum::<usize>();
            page.rows.push(row);
        }
        if pages.blocking_send(page).is_err() {
            break;
        }
    }
    db.one(&format!("SELECT count(*) FROM {source}"), [], |row| row.get(0))
}
