//! The row of a schedule.

use super::cells::{Column, ToRow, json};
use super::{FromRow, Row, record};
use concierge_ports::records::schedule::Schedule;
use concierge_ports::store::error::StoreResult;

record!(Schedule in "schedule", "id, nonce, revision, next_at, awaited, state");

/// The clauses of [`next_schedule`](concierge_ports::store::traits::InstallationStore::next_schedule), which suit both stores.
pub const NEXT_SCHEDULE: &str = "WHERE next_at IS NOT NULL
       OR (SELECT status NOT IN ('queued', 'running') FROM ticket WHERE ticket.id = awaited)
    ORDER BY coalesce((SELECT status NOT IN ('queued', 'running') FROM ticket WHERE ticket.id = awaited), false) DESC,
       next_at NULLS FIRST, id LIMIT 1";

impl FromRow for Schedule {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        let (id, nonce, revision) = (row.get()?, row.get()?, row.get()?);
        Ok(Self { id, nonce, revision, next_at: row.get()?, awaited: row.get()?, state: row.json()? })
    }
}

impl ToRow for Schedule {
    fn cells(&self) -> StoreResult<Vec<Column<'_>>> {
        Ok(vec![
            Column::key("id", &self.id),
            Column::key("nonce", &self.nonce),
            Column::revision(self.revision),
            Column::changing("next_at", self.next_at),
            Column::changing("awaited", self.awaited.as_ref()),
            Column::changing("state", json(&self.state)?),
        ])
    }
}
