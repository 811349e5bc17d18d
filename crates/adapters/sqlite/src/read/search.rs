//! Finding Tickets by their words, state and dates, and Triggers by their text.

use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::trigger::{Place, Trigger};
use concierge_ports::store::board::{Slice, Window};
use concierge_ports::store::search::{Found, FoundTriggers, Search, TriggerSearch};
use concierge_sql::Record;
use concierge_sql::search::{count_classes, count_hits, counted_window, found_triggers, indexed_condition, order_by};
use rusqlite::{Connection, Result, params};

use super::{board, census};
use crate::search_index::{SEARCHED, candidates};
use crate::sql::{Json, Select, Sql, record, snapshot};

fn by_census(db: &Connection, search: &Search, window: Window) -> Result<Found> {
    let census = census::within(db, &census::ever(db)?, window)?;
    let (mut found, listings) = count_classes(search, window, &census);
    for listing in listings {
        found.tickets.extend(board::list(db, &listing, census.clone())?.items);
    }
    Ok(found)
}

pub(super) fn search(db: &Connection, search: &Search) -> Result<Found> {
    if let Some(window) = counted_window(search) {
        return snapshot(db, || by_census(db, search, window));
    }
    let words: Vec<_> = search.words.iter().map(|word| word.to_ascii_lowercase()).collect();
    let ((tickets, grams), narrowed) = (candidates(&words, 8), indexed_condition(search));
    let sql = format!(
        "SELECT ticket.rowid, status, needy, id FROM {tickets}
         WHERE {narrowed} AND (?1 = '[]' OR status IN (SELECT value FROM json_each(?1))) AND (needy OR NOT ?2)
           AND (?3 IS NULL OR instr(holds, ?3)) AND (?4 IS NULL OR state ->> '$.checkout.project' = ?4)
           AND (?5 IS NULL OR touched_at >= ?5) AND (?6 IS NULL OR created_at < ?6)
           AND NOT EXISTS (SELECT 1 FROM json_each(?7) word WHERE NOT instr({SEARCHED}, word.value))
         ORDER BY {}, ticket.rowid DESC",
        order_by(search.order)
    );
    let (since, until) = (search.since.map(|at| at.0), search.until.map(|at| at.0));
    let (statuses, hold) = (Json(&search.statuses), search.hold.map(Json));
    let params = params![statuses, search.only_needy, hold, search.project, since, until, Json(words), grams];
    snapshot(db, || {
        let (mut found, rows) = count_hits(&db.all(&sql, params, record)?, search);
        for row in rows {
            found.tickets.extend(db.all(
                &format!("{} WHERE rowid = ?", Select::of::<Ticket>()),
                params![row],
                record,
            )?);
        }
        Ok(found)
    })
}

pub(super) fn triggers(db: &Connection, search: &TriggerSearch) -> Result<FoundTriggers> {
    let TriggerSearch { source, text, from, reach, slice: Slice { offset, limit } } = search;
    let rows = "FROM trigger_event INDEXED BY trigger_source WHERE source = ?1 AND (created_at, rowid) <= (?2, ?3)";
    let order = "ORDER BY created_at DESC, rowid DESC";
    let beyond = format!("SELECT created_at, rowid {rows} {order} LIMIT 1 OFFSET ?4");
    let unread = match reach {
        Some(reach) => db.maybe(&beyond, params![source.0, from.at.0, from.row, reach], record)?,
        None => None,
    };
    let end = unread.unwrap_or(Place::BEFORE_ALL);
    let sql = format!(
        "SELECT created_at, rowid, {} {rows} AND (created_at, rowid) > (?4, ?5)
           AND instr(lower(concat_ws(char(10), id, actor, text, reason)), lower(?6)) {order} LIMIT ?7 + 1 OFFSET ?8",
        Trigger::COLUMNS
    );
    let params = params![source.0, from.at.0, from.row, end.at.0, end.row, text, limit, offset];
    Ok(found_triggers(db.all(&sql, params, record)?, *limit, unread))
}
