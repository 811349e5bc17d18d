//! The panel's counts and pages, from one snapshot.

use std::collections::BTreeMap;

use async_trait::async_trait;
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::board::{
    Board, BoardQuery, Census, Listing, Moment, Order, Paged, PanelStore, Slice, TicketClass, Window,
};
use concierge_ports::store::error::StoreResult;
use concierge_sql::Record;
use deadpool_postgres::{Client, Transaction};
use tokio::time::timeout;

use super::search_index::holds_all;
use crate::sql::{Bind, Statement, code, failure, snapshot};
use crate::{CALL_TIMEOUT, PostgresStore, discard, timed_out};

/// A quarter of an hour. The schema's trigger uses the same number.
const QUARTER_MS: i64 = 900_000;
/// Ties a row to the class `c`.
const OF_CLASS: &str = "test = c.test AND status = c.status AND needy = c.needy";

fn column(moment: Moment) -> &'static str {
    match moment {
        Moment::Created => "created_at",
        Moment::Touched => "touched_at",
        Moment::Ended => "ended_at",
    }
}

/// Whole quarters of an hour come from `census`, and only the edges from rows.
pub(super) async fn census(db: &Transaction<'_>, window: Window) -> StoreResult<Census> {
    let (by, from, until) = (column(window.moment), window.from.0, window.until.0);
    // Division rounds towards zero, so the quarters before the first are never taken as whole.
    let (first, end) = ((from.max(1) - 1) / QUARTER_MS + 1, until / QUARTER_MS);
    let (moment, bounds) = match first < end {
        _ if window == Window::EVER => ("ever", [0, 1, 0, 0, 0, 0]),
        true => (by, [first, end, from, first * QUARTER_MS, end * QUARTER_MS, until]),
        false => (by, [0, 0, from, until, 0, 0]),
    };
    let sql = format!(
        "SELECT test, status, needy, sum(count)::bigint FROM (
           SELECT test, status, needy, count FROM census WHERE moment = $1 AND quarter >= $2 AND quarter < $3 UNION ALL
           SELECT c.*, (SELECT count(*) FROM ticket WHERE {OF_CLASS} AND {by} >= edge.low AND {by} < edge.high)
           FROM (SELECT DISTINCT test, status, needy FROM census WHERE moment = 'ever') c,
             (VALUES ($4, $5), ($6, $7)) edge (low, high) WHERE edge.low < edge.high
         ) parts GROUP BY 1, 2, 3 HAVING sum(count) > 0"
    );
    let [a, b, c, d, e, f] = bounds.map(Timestamp);
    let statement = Statement::new(sql, &[&moment, &a, &b, &c, &d, &e, &f]);
    statement.rows::<(TicketClass, u64)>(db).await.map(Census::from_iter)
}

/// For the class `c`: the places of its first `c.wanted` Tickets in the window from `$5` until `$6`, or of all that
/// hold the text `$7`.
fn places(listing: &Listing) -> String {
    let moment = column(listing.window.moment);
    let order = if listing.order == Order::Created { "created_at" } else { moment };
    let rows = format!("SELECT {order} AS at, seq, id FROM ticket WHERE {OF_CLASS}");
    let within = format!("{moment} >= $5 AND {moment} < $6");
    if let Some(text) = &listing.search {
        format!("{rows} AND {within} AND {}", holds_all("ARRAY[$7]", text.len()))
    } else if order == moment {
        format!("{rows} AND {within} ORDER BY {order} DESC, seq DESC LIMIT c.wanted")
    } else {
        // Tickets created since the window began are the newest, and an index has them in order. Only the older ones
        // are sorted.
        format!(
            "({rows} AND created_at >= $5 AND {moment} + 0 >= $5 AND {moment} + 0 < $6
              ORDER BY created_at DESC, seq DESC LIMIT c.wanted) UNION ALL
             ({rows} AND {within} AND created_at + 0 < $5 ORDER BY created_at + 0 DESC, seq DESC LIMIT c.wanted)
             LIMIT c.wanted"
        )
    }
}

pub(super) async fn list(db: &Transaction<'_>, listing: &Listing, mut census: Census) -> StoreResult<Paged<Ticket>> {
    let (Slice { offset, limit }, Window { from, until, .. }) = (listing.slice, listing.window);
    census.retain(|class, _| listing.classes.contains(class));
    let (tests, needy): (Vec<_>, Vec<_>) = census.keys().map(|class| (class.test, class.needy)).unzip();
    let statuses: Vec<_> = census.keys().map(|class| class.status.to_string()).collect();
    let wanted: Vec<_> = census.values().map(|count| (*count).min(u64::from(offset) + u64::from(limit))).collect();
    let text = listing.search.as_deref().map(str::to_ascii_lowercase);
    let params: &[&dyn Bind] = &[&tests, &statuses, &needy, &wanted, &from, &until, &text, &offset, &limit];

    let all = format!("unnest($1, $2, $3, $4) c (test, status, needy, wanted), LATERAL ({}) place", places(listing));
    let page = format!(
        "SELECT {} FROM (SELECT place.* FROM {all} ORDER BY at DESC, seq DESC OFFSET $8 LIMIT $9) page
         JOIN ticket USING (id) ORDER BY at DESC, page.seq DESC",
        Ticket::COLUMNS
    );
    let total = match text {
        Some(_) => Statement::new(format!("SELECT count(*) FROM {all}"), params).rows::<u64>(db).await?.iter().sum(),
        None => census.values().sum(),
    };
    Ok(Paged { items: Statement::new(page, params).rows(db).await?, total })
}

async fn backlog(db: &Transaction<'_>, state: OutboundState, slice: Slice) -> StoreResult<Paged<Outbound>> {
    let rows = format!("FROM channel_message WHERE state = '{}' AND NOT dismissed", code(state));
    let page = format!("SELECT {} {rows} ORDER BY seq DESC OFFSET $1 LIMIT $2", Outbound::COLUMNS);
    let items = Statement::new(page, &[&slice.offset, &slice.limit]).rows(db).await?;
    let total = Statement::new(format!("SELECT count(*) {rows}"), &[]).rows::<u64>(db).await?.iter().sum();
    Ok(Paged { items, total })
}

async fn board(client: &mut Client, query: &BoardQuery) -> StoreResult<Board> {
    let db = snapshot(client).await?;
    let (mut censuses, mut lists) = (Vec::new(), Vec::new());
    for window in &query.windows {
        censuses.push(census(&db, *window).await?);
    }
    for listing in &query.listings {
        let census = match query.windows.iter().zip(&censuses).find(|(window, _)| **window == listing.window) {
            Some((_, known)) => known.clone(),
            None => census(&db, listing.window).await?,
        };
        lists.push(list(&db, listing, census).await?);
    }
    let taken = format!(
        "SELECT slot.host, t.* FROM slot JOIN (SELECT {} FROM ticket) t ON t.id = ticket_id ORDER BY slot.seq",
        Ticket::COLUMNS
    );
    let slots = Statement::new(taken, &[]).rows(&db).await?;
    let mut verdicts = BTreeMap::new();
    let counted = "SELECT verdict, count(*) FROM semantic_decision WHERE created_at >= $1 GROUP BY verdict";
    let counted = Statement::new(counted, &[&query.decisions_from]);
    for (verdict, count) in counted.rows::<(Option<String>, u64)>(&db).await? {
        *verdicts.entry(verdict.and_then(|code| code.parse().ok())).or_default() += count;
    }
    let pending = backlog(&db, OutboundState::Pending, query.backlog).await?;
    let dropped = backlog(&db, OutboundState::Dropped, query.backlog).await?;
    db.commit().await.map_err(failure)?;
    Ok(Board { censuses, lists, slots, pending, dropped, verdicts })
}

#[async_trait]
impl PanelStore for PostgresStore {
    async fn board(&self, query: BoardQuery) -> StoreResult<Board> {
        let mut client = self.connection().await?;
        let board = timeout(CALL_TIMEOUT, board(&mut client, &query)).await;
        board.inspect_err(|_| discard(client)).map_err(timed_out)?
    }
}
