//! Narrows a search down to the Tickets that may hold its words.
//!
//! A closed Ticket is indexed by each run of three bytes in its text. FTS5's own trigrams are of characters, and so could
//! not find a Chinese word, which mostly has two.

use std::collections::BTreeSet;

use rusqlite::{Connection, Result, params};

use crate::sql::Sql;

/// The text of a Ticket that a search looks in. A long request or report is a blob, and the row has only its reference.
pub const SEARCHED: &str = "lower(concat_ws(char(10), ticket.id, title, failure,
    coalesce((SELECT content FROM blob WHERE blob.id = substr(intent, 6)), intent),
    iif(json_valid(last_report), coalesce(
        (SELECT content FROM blob WHERE blob.id = substr(last_report ->> 'read', 6)), last_report ->> 'summary'
    ), NULL)))";

/// Tickets are indexed once this many wait, because a batch is far cheaper. A search reads the waiting ones in full.
const SMALLEST_BATCH: u32 = 32;
/// The most Tickets that one commit indexes, which keeps the commits after an upgrade short.
const LARGEST_BATCH: u32 = 2_000;

/// Each run of three bytes as a token. In an FTS5 query, all the tokens must match.
fn grams<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let distinct: BTreeSet<_> = texts.into_iter().flat_map(|text| text.windows(3)).collect();
    distinct.into_iter().map(hex::encode).collect::<Vec<_>>().join(" ")
}

/// What to select `ticket` from, and the value for its parameter `slot`. The words are in lower case.
pub fn candidates(words: &[String], slot: u8) -> (String, String) {
    let grams = grams(words.iter().map(String::as_bytes));
    let tickets = match grams.is_empty() {
        true => format!("(SELECT ?{slot}) CROSS JOIN ticket"),
        false => format!(
            "(SELECT ticket_id FROM search_gram(?{slot}) CROSS JOIN search_entry ON number = search_gram.rowid
              UNION SELECT ticket_id FROM search_entry INDEXED BY search_entry_waiting WHERE NOT is_indexed
              UNION SELECT id FROM ticket INDEXED BY ticket_open WHERE status IN ('queued', 'running')
             ) CROSS JOIN ticket ON ticket.id = ticket_id"
        ),
    };
    (tickets, grams)
}

/// Indexes the Tickets that wait. Call it at the end of a transaction, when their blobs have been written.
pub fn catch_up(db: &Connection) -> Result<()> {
    let waiting = "FROM search_entry INDEXED BY search_entry_waiting";
    let count = format!("SELECT count(*) FROM (SELECT 1 {waiting} WHERE NOT is_indexed LIMIT {SMALLEST_BATCH})");
    if db.one(&count, [], |row| row.get::<_, u32>(0))? < SMALLEST_BATCH {
        return Ok(());
    }
    let texts = format!(
        "SELECT number, CAST({SEARCHED} AS BLOB) {waiting} LEFT JOIN ticket ON ticket.id = ticket_id
         WHERE NOT is_indexed ORDER BY number LIMIT {LARGEST_BATCH}"
    );
    let indexed = db.all(&texts, [], |row| {
        let (number, grams): (i64, _) = (row.get(0)?, grams(row.get_ref(1)?.as_bytes_or_null()?));
        db.run("INSERT INTO search_gram (rowid, grams) VALUES (?, ?)", params![number, grams]).map(|_| number)
    })?;
    db.run("UPDATE search_entry SET is_indexed = 1 WHERE NOT is_indexed AND number <= ?", [indexed.last()]).map(drop)
}
