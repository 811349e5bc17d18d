//! Finding Tickets by their words, state and dates, and Triggers by their text.

use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::trigger::{Place, Trigger};
use concierge_ports::store::board::{Slice, Window};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::search::{Found, FoundTriggers, Search, TriggerSearch};
use concierge_sql::Record;
use concierge_sql::search::{count_classes, count_hits, counted_window, found_triggers, indexed_condition, order_by};
use deadpool_postgres::Client;

use super::board;
use super::search_index::holds_all;
use crate::PostgresStore;
use crate::sql::{Bind, Statement, failure, json, snapshot};

async fn by_census(client: &mut Client, search: &Search, window: Window) -> StoreResult<Found> {
    let db = snapshot(client).await?;
    let census = board::census(&db, window).await?;
    let (mut found, listings) = count_classes(search, window, &census);
    for listing in listings {
        found.tickets.extend(board::list(&db, &listing, census.clone()).await?.items);
    }
    db.commit().await.map_err(failure)?;
    Ok(found)
}

pub(super) async fn search(client: &mut Client, search: &Search) -> StoreResult<Found> {
    if let Some(window) = counted_window(search) {
        return by_census(client, search, window).await;
    }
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
    let (found, rows) = count_hits(&Statement::new(sql, params).rows(&db).await?, search);
    let page = format!("SELECT {} FROM ticket WHERE seq = ANY ($1) ORDER BY array_position($1, seq)", Ticket::COLUMNS);
    let tickets = Statement::new(page, &[&rows]).rows(&db).await?;
    db.commit().await.map_err(failure)?;
    Ok(Found { tickets, ..found })
}

pub(super) async fn triggers(store: &PostgresStore, search: &TriggerSearch) -> StoreResult<FoundTriggers> {
    let TriggerSearch { source, text, from, reach, slice: Slice { offset, limit } } = search;
    let rows = "FROM trigger_event WHERE source = $1 AND (created_at, seq) <= ($2, $3)";
    let order = "ORDER BY created_at DESC, seq DESC";
    let beyond = format!("SELECT created_at, seq {rows} {order} LIMIT 1 OFFSET $4");
    let unread = match reach {
        Some(reach) => store.maybe(&beyond, &[source, &from.at, &from.row, reach]).await?,
        None => None,
    };
    let end = unread.unwrap_or(Place::BEFORE_ALL);
    let sql = format!(
        "SELECT created_at AS stored_at, seq, {} {rows} AND (created_at, seq) > ($4, $5)
           AND strpos(lower(concat_ws(chr(10), id, actor, text, reason)), $6) > 0 {order} LIMIT $7 + 1 OFFSET $8",
        Trigger::COLUMNS
    );
    let text = text.to_ascii_lowercase();
    let matches = store.all(&sql, &[source, &from.at, &from.row, &end.at, &end.row, &text, limit, offset]).await?;
    Ok(found_triggers(matches, *limit, unread))
}
