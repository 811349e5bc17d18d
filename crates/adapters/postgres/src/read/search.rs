//! Finding Tickets by their words, state and dates.

use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::search::{Found, Search};
use concierge_sql::Record;
use concierge_sql::search::{count_hits, indexed_condition, order_by};
use deadpool_postgres::Client;

use crate::sql::{Bind, Statement, failure, json, snapshot};

/// The condition that the row of `ticket` holds each of the texts in the array `words`, which are in lower case.
pub(super) fn holds_all(words: &str, longest: usize) -> String {
    let exactly = format!("NOT EXISTS (SELECT FROM unnest({words}) word WHERE strpos(searched(ticket), word) = 0)");
    // The index holds runs of three bytes, so it cannot find a shorter word.
    if longest < 3 {
        return exactly;
    }
    format!(
        "id = ANY (ARRAY(SELECT ticket_id FROM search_entry WHERE grams @> grams({words})
           UNION SELECT ticket_id FROM search_entry WHERE grams IS NULL
           UNION SELECT id FROM ticket WHERE status IN ('queued', 'running'))) AND {exactly}"
    )
}

pub(super) async fn search(client: &mut Client, search: &Search) -> StoreResult<Found> {
    let (narrowed, longest) = (indexed_condition(search), search.words.iter().map(String::len).max().unwrap_or(0));
    let sql = format!(
        "SELECT seq, status, needy, id FROM ticket
         WHERE {narrowed} AND (cardinality($1) = 0 OR status = ANY ($1)) AND (needy OR NOT $2)
           AND ($3 IS NULL OR strpos(holds, $3) > 0) AND ($4 IS NULL OR project = $4)
           AND ($5 IS NULL OR touched_at >= $5) AND ($6 IS NULL OR created_at < $6)
           AND {}
         ORDER BY {}, seq DESC",
        holds_all("$7", longest),
        order_by(search.order)
    );
    let words: Vec<_> = search.words.iter().map(|word| word.to_ascii_lowercase()).collect();
    let statuses: Vec<_> = search.statuses.iter().map(ToString::to_string).collect();
    let hold = search.hold.as_ref().map(json).transpose()?;
    let params: &[&dyn Bind] =
        &[&statuses, &search.only_needy, &hold, &search.project, &search.since, &search.until, &words];

    let db = snapshot(client).await?;
    let (found, rows) = count_hits(&Statement::new(sql, params).rows(&db).await?, search.slice);
    let page = format!("SELECT {} FROM ticket WHERE seq = ANY ($1) ORDER BY array_position($1, seq)", Ticket::COLUMNS);
    let tickets = Statement::new(page, &[&rows]).rows(&db).await?;
    db.commit().await.map_err(failure)?;
    Ok(Found { tickets, ..found })
}
