//! Finding Tickets by their words, state and dates.

use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::search::{Found, Search};
use concierge_sql::search::{count_hits, indexed_condition, order_by};
use rusqlite::{Connection, Result, params};

use crate::search_index::{SEARCHED, candidates};
use crate::sql::{Json, Select, Sql, record, snapshot};

pub(super) fn search(db: &Connection, search: &Search) -> Result<Found> {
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
        let (mut found, rows) = count_hits(&db.all(&sql, params, record)?, search.slice);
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
