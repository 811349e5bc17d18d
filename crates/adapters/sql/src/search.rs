//! The parts of a search that are the same in both stores.

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Status;
use concierge_ports::store::board::Slice;
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::search::{Found, Search, SearchOrder};

use crate::row::{FromRow, Row};

/// A condition that every Ticket found meets, written as in a partial index so that the query can use that index.
pub fn indexed_condition(search: &Search) -> &'static str {
    if search.only_needy {
        "needs IS NOT NULL"
    } else if !search.statuses.is_empty() && search.statuses.iter().all(|status| status.is_open()) {
        "status IN ('queued', 'running')"
    } else {
        "true"
    }
}

/// The terms of `ORDER BY`. Each store breaks ties by its own row number.
pub fn order_by(order: SearchOrder) -> &'static str {
    match order {
        SearchOrder::Pressing => "needy DESC, status = 'running' DESC, status = 'queued' DESC, touched_at DESC",
        SearchOrder::Newest => "created_at DESC",
    }
}

/// A Ticket that was found, with only the columns that are counted.
pub struct Hit {
    /// The store's own number for the row.
    row: u64,
    status: Status,
    is_needy: bool,
    id: TicketId,
}

impl FromRow for Hit {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { row: row.get()?, status: row.code()?, is_needy: row.get()?, id: row.get()? })
    }
}

/// Returns the counts of all hits, and the row numbers of the slice, whose Tickets the store has yet to load.
pub fn count_hits(hits: &[Hit], Slice { offset, limit }: Slice) -> (Found, Vec<u64>) {
    let mut found = Found::default();
    for hit in hits {
        *found.by_status.entry(hit.status).or_default() += 1;
        found.needy += u64::from(hit.is_needy);
        found.ids.push(hit.id.clone());
    }
    (found, hits.iter().skip(offset as usize).take(limit as usize).map(|hit| hit.row).collect())
}
