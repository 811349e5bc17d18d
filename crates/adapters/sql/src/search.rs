//! The parts of a search that are the same in both stores.

use std::collections::BTreeMap;

use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::Status;
use concierge_ports::records::trigger::{Place, Trigger};
use concierge_ports::store::board::{Census, Listing, Order, Slice, Window};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::search::{Found, FoundTriggers, Search, SearchOrder};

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
pub fn count_hits(hits: &[Hit], search: &Search) -> (Found, Vec<u64>) {
    let Slice { offset, limit } = search.slice;
    let mut found = Found::default();
    for hit in hits {
        *found.by_status.entry(hit.status).or_default() += 1;
        found.needy += u64::from(hit.is_needy);
        found.ids.extend(search.wants_ids.then(|| hit.id.clone()));
    }
    (found, hits.iter().skip(offset as usize).take(limit as usize).map(|hit| hit.row).collect())
}

/// The window whose census counts what the search finds, if the search asks for nothing that a census lacks.
pub fn counted_window(search: &Search) -> Option<Window> {
    let Search { words, hold: None, project: None, until: None, wants_ids: false, since, .. } = search else {
        return None;
    };
    words.is_empty().then(|| since.map_or(Window::EVER, Window::touched_since))
}

/// Returns the counts of a search from the census of its window, and the listings that together make up its slice.
pub fn count_classes(search: &Search, window: Window, census: &Census) -> (Found, Vec<Listing>) {
    let (mut found, mut ranks) = (Found::default(), BTreeMap::<_, Census>::new());
    for (&class, &count) in census {
        let has_status = search.statuses.is_empty() || search.statuses.contains(&class.status);
        if has_status && (class.needy || !search.only_needy) {
            *found.by_status.entry(class.status).or_default() += count;
            found.needy += if class.needy { count } else { 0 };
            let rank = (class.needy, class.status == Status::Running, class.status == Status::Queued);
            ranks.entry((search.order == SearchOrder::Pressing).then_some(rank)).or_default().insert(class, count);
        }
    }
    let order = if search.order == SearchOrder::Pressing { Order::Moment } else { Order::Created };
    let (mut listings, Slice { mut offset, mut limit }) = (Vec::new(), search.slice);
    for rank in ranks.into_values().rev() {
        let count = u32::try_from(rank.values().sum::<u64>()).unwrap_or(u32::MAX);
        let slice = Slice { offset, limit: limit.min(count.saturating_sub(offset)) };
        if slice.limit > 0 {
            listings.push(Listing { classes: rank.into_keys().collect(), window, search: None, order, slice });
        }
        (offset, limit) = (offset.saturating_sub(count), limit - slice.limit);
    }
    (found, listings)
}

impl FromRow for Place {
    fn from_row(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { at: row.get()?, row: row.get()? })
    }
}

/// `matches` has up to one more than `limit`, and `unread` is the first Trigger beyond the search's reach.
pub fn found_triggers(matches: Vec<(Place, Trigger)>, limit: u32, unread: Option<Place>) -> FoundTriggers {
    let next = matches.get(limit as usize).map(|(place, _)| *place).or(unread);
    FoundTriggers { triggers: matches.into_iter().take(limit as usize).map(|(_, trigger)| trigger).collect(), next }
}
