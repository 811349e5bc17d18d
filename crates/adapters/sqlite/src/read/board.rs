//! The panel's counts and pages, in one transaction.

use std::cmp::Reverse;

use async_trait::async_trait;
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::board::{Board, BoardQuery, Census, Listing, Order, Paged, PanelStore, Slice, TicketClass};
use concierge_ports::store::error::StoreResult;
use rusqlite::{Connection, Result, params};

use super::census::{self, column, rows_by};
use super::channel::OUTBOUND;
use crate::SqliteStore;
use crate::search_index::{SEARCHED, candidates};
use crate::sql::{Json, Select, Sql, code, record};

const TICKET: Select = Select::of::<Ticket>();

/// A Ticket's place in a list: the time by which that is ordered, and its row.
type Place = (Timestamp, i64);

fn order_column(listing: &Listing) -> &'static str {
    if listing.order == Order::Created { "created_at" } else { column(listing.window.moment) }
}

/// The places of the first `wanted` Tickets of one class. The class must have at least that many in the window.
fn leading(db: &Connection, listing: &Listing, class: TicketClass, wanted: u64) -> Result<Vec<Place>> {
    let (order, moment, window) = (order_column(listing), column(listing.window.moment), listing.window);
    let find = |by: &str, until: i64, also: &str, limit: u64| {
        let sql =
            format!("SELECT {order}, rowid {} AND {also} ORDER BY {order} DESC, rowid DESC LIMIT +?7", rows_by(by));
        let params = params![class.test, code(class.status), class.needy, window.from.0, until, window.until.0, limit];
        db.all(&sql, params, record)
    };
    if order == moment {
        return find(moment, window.until.0, "true", wanted);
    }
    // Tickets created since the window began are the newest, and an index has them in order. Only the older ones are
    // sorted.
    let mut places = find(order, i64::MAX, &format!("{moment} >= ?4 AND {moment} < ?6"), wanted)?;
    let missing = wanted.saturating_sub(places.len() as u64);
    if missing > 0 {
        places.extend(find(moment, window.until.0, "created_at < ?4", missing)?);
    }
    Ok(places)
}

fn matching(db: &Connection, listing: &Listing, text: &str) -> Result<Vec<Place>> {
    let (order, moment, window) = (order_column(listing), column(listing.window.moment), listing.window);
    let words = [text.to_ascii_lowercase()];
    let (tickets, grams) = candidates(&words, 5);
    let sql = format!(
        "SELECT {order}, ticket.rowid FROM {tickets} WHERE {moment} >= ?1 AND {moment} < ?2
           AND (test, status, needy) IN (SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?3))
           AND instr({SEARCHED}, ?4)"
    );
    let classes: Vec<_> = listing.classes.iter().map(|class| (class.test, class.status, class.needy)).collect();
    db.all(&sql, params![window.from.0, window.until.0, Json(classes), words[0], grams], record)
}

pub(super) fn list(db: &Connection, listing: &Listing, mut census: Census) -> Result<Paged<Ticket>> {
    let Slice { offset, limit } = listing.slice;
    census.retain(|class, _| listing.classes.contains(class));
    let mut places = Vec::new();
    if let Some(text) = &listing.search {
        places = matching(db, listing, text)?;
    } else {
        for (class, count) in &census {
            places.extend(leading(db, listing, *class, (*count).min(u64::from(offset) + u64::from(limit)))?);
        }
    }
    let total = if listing.search.is_some() { places.len() as u64 } else { census.values().sum() };
    places.sort_unstable_by_key(|place| Reverse(*place));
    let mut items = Vec::new();
    for (_, row) in places.into_iter().skip(offset as usize).take(limit as usize) {
        items.extend(db.maybe(&format!("{TICKET} WHERE rowid = ?"), [row], record)?);
    }
    Ok(Paged { items, total })
}

fn backlog(db: &Connection, state: OutboundState, Slice { offset, limit }: Slice) -> Result<Paged<Outbound>> {
    let filter = "INDEXED BY channel_state WHERE state = ? AND NOT dismissed";
    let page = format!("{OUTBOUND} {filter} ORDER BY rowid DESC LIMIT +? OFFSET ?");
    Ok(Paged {
        items: db.all(&page, (code(state), limit, offset), record)?,
        total: db.one(&format!("SELECT count(*) FROM channel_message {filter}"), [code(state)], |row| row.get(0))?,
    })
}

fn board(db: &Connection, query: &BoardQuery) -> Result<Board> {
    let ever = census::ever(db)?;
    let censuses = query.windows.iter().map(|window| census::within(db, &ever, *window)).collect::<Result<Vec<_>>>()?;
    let mut lists = Vec::new();
    for listing in &query.listings {
        let known = query.windows.iter().zip(&censuses).find(|(window, _)| **window == listing.window);
        let census = known.map_or_else(|| census::within(db, &ever, listing.window), |(_, known)| Ok(known.clone()))?;
        lists.push(list(db, listing, census)?);
    }
    let mut slots = Vec::new();
    let taken = "SELECT host, ticket_id FROM slot ORDER BY rowid";
    for (host, id) in db.all(taken, [], |row| <(String, String)>::try_from(row))? {
        let ticket = db.maybe(&format!("{TICKET} WHERE id = ?"), [id], record)?;
        slots.extend(ticket.map(|ticket| (host.into(), ticket)));
    }
    let mut verdicts = std::collections::BTreeMap::new();
    let counted = "SELECT verdict, count(*) FROM semantic_decision WHERE created_at >= ? GROUP BY verdict";
    db.all(counted, [query.decisions_from.map(|from| from.0)], |row| {
        let (verdict, count) = <(Option<String>, u32)>::try_from(row)?;
        *verdicts.entry(verdict.and_then(|code| code.parse().ok())).or_default() += u64::from(count);
        Ok(())
    })?;
    let pending = backlog(db, OutboundState::Pending, query.backlog)?;
    let dropped = backlog(db, OutboundState::Dropped, query.backlog)?;
    Ok(Board { censuses, lists, slots, pending, dropped, verdicts })
}

#[async_trait]
impl PanelStore for SqliteStore {
    async fn board(&self, query: BoardQuery) -> StoreResult<Board> {
        self.read(move |db| board(&*db.unchecked_transaction()?, &query)).await
    }
}
