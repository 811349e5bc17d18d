//! The row of a result. Its parts are bytes, which each store writes in its own way.

use super::cells::{Column, ToRow, json};
use super::{FromRow, Row, record};
use concierge_ports::records::result::StoredResult;
use concierge_ports::store::error::StoreResult;

record!(StoredResult in "result", "ticket_id, revision, manifest");
impl FromRow for StoredResult {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { ticket: row.get()?, revision: row.get()?, manifest: row.json()? })
    }
}

impl ToRow for StoredResult {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("ticket_id", &self.ticket),
            Column::revision(self.revision),
            Column::changing("manifest", json(&self.manifest)?),
        ])
    }
}
