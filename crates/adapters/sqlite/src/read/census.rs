//! Counting Tickets without walking them: whole quarters of an hour come from `census`, and only the edges from rows.

use concierge_ports::store::board::{Census, Moment, TicketClass, Window};
use rusqlite::{Connection, Result, params};

use crate::sql::{Sql, code, record};

/// A quarter of an hour. The schema's triggers use the same number.
const QUARTER_MS: i64 = 900_000;

pub fn column(moment: Moment) -> &'static str {
    match moment {
        Moment::Created => "created_at",
        Moment::Touched => "touched_at",
        Moment::Ended => "ended_at",
    }
}

/// The rows of the class `?1, ?2, ?3` whose column `by` is from `?4` until `?5`.
pub fn rows_by(by: &str) -> String {
    format!(
        "FROM ticket INDEXED BY ticket_by_{by}
         WHERE test = ?1 AND status = ?2 AND needy = ?3 AND {by} >= ?4 AND {by} < ?5"
    )
}

pub fn ever(db: &Connection) -> Result<Census> {
    stored(db, "ever", 0, 1)
}

pub fn within(db: &Connection, ever: &Census, window: Window) -> Result<Census> {
    if window == Window::EVER {
        return Ok(ever.clone());
    }
    let (by, from, until) = (column(window.moment), window.from.0, window.until.0);
    // Division rounds towards zero, so the quarters before the first are never taken as whole.
    let (first, end) = ((from.max(1) - 1) / QUARTER_MS + 1, until / QUARTER_MS);
    let (mut census, edges) = match first < end {
        true => (stored(db, by, first, end)?, [(from, first * QUARTER_MS), (end * QUARTER_MS, until)]),
        false => (Census::new(), [(from, until), (0, 0)]),
    };
    let sql = format!("SELECT count(*) {}", rows_by(by));
    for (from, until) in edges.into_iter().filter(|(from, until)| from < until) {
        for class in ever.keys() {
            let params = params![class.test, code(class.status), class.needy, from, until];
            *census.entry(*class).or_default() += db.one(&sql, params, |row| row.get::<_, u64>(0))?;
        }
    }
    census.retain(|_, count| *count > 0);
    Ok(census)
}

fn stored(db: &Connection, moment: &str, first: i64, end: i64) -> Result<Census> {
    // Summed here, since `GROUP BY` would sort the rows first.
    let sql = "SELECT test, status, needy, count FROM census WHERE moment = ? AND quarter >= ? AND quarter < ?";
    let mut census = Census::new();
    db.all(sql, params![moment, first, end], |row| {
        let (class, count): (TicketClass, u64) = record(row)?;
        *census.entry(class).or_default() += count;
        Ok(())
    })?;
    Ok(census)
}
