//! The panel's counts and pages.

use std::cmp::Reverse;
use std::sync::Arc;

use concierge_ports::records::assessment::{Decision, Verdict};
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::ticket::{Need, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::board::{BoardQuery, Census, Listing, Moment, Order, Slice, TicketClass, Window};
use concierge_ports::store::search::{Found, Search, SearchOrder};
use concierge_ports::store::traits::Store;
use fastrand::Rng;
use serde_json::json;

use crate::records::*;
use crate::{channels, decisions};

const STATUSES: [Status; 5] = [Status::Queued, Status::Running, Status::Done, Status::Failed, Status::Cancelled];
const WHOLE: Slice = Slice { offset: 0, limit: ALL };

fn class(ticket: &Ticket) -> TicketClass {
    TicketClass { test: ticket.test, status: ticket.status(), needy: ticket.needs.is_some() }
}

fn classes() -> Vec<TicketClass> {
    let flags = [(false, false), (false, true), (true, false), (true, true)];
    STATUSES.into_iter().flat_map(|status| flags.map(|(test, needy)| TicketClass { test, status, needy })).collect()
}

fn everything() -> Listing {
    Listing { classes: classes(), window: Window::EVER, search: None, order: Order::Created, slice: WHOLE }
}

/// Mostly on or beside a round five minutes, where a store may cut its counts, and so often equal to another.
fn time(rng: &mut Rng) -> Timestamp {
    Timestamp(rng.i64(-6..40) * 300_000 + [-1, 0, 0, 1, 77_777][rng.usize(..5)])
}

/// The times are unrelated, as after the clock was set back.
fn shuffle(rng: &mut Rng, ticket: &mut Ticket) {
    ticket.updated_at = time(rng);
    if rng.bool() {
        ticket.life = life(STATUSES[rng.usize(..5)], time(rng));
        ticket.test = rng.u8(..4) == 0;
        ticket.needs = rng.bool().then_some(Need::Failed);
    }
}

fn moment(ticket: &Ticket, window: Window) -> Option<Timestamp> {
    let at = match window.moment {
        Moment::Created => Some(ticket.created_at),
        Moment::Touched => ticket.ended_at().max(Some(ticket.updated_at)),
        Moment::Ended => ticket.ended_at(),
    };
    at.filter(|at| (window.from..window.until).contains(at))
}

pub async fn counts_and_lists_agree_with_the_rows(store: Arc<dyn Store>) {
    let rng = &mut Rng::with_seed(5);
    let mut tickets: Vec<_> = (0..120).map(|number| ticket(&format!("t{number}"), time(rng).0)).collect();
    tickets.iter_mut().for_each(|ticket| shuffle(rng, ticket));
    commit(&store, tickets.iter().cloned().map(insert)).await;
    for round in 0..150 {
        let changed = &mut tickets[rng.usize(..120)];
        shuffle(rng, changed);
        changed.revision += 1;
        commit(&store, [update(changed.clone(), changed.revision)]).await;
        // A Change that fails leaves the counts as they were.
        attempt(&store, [insert(ticket("never", 1)), put_installation(9)]).await.unwrap_err();

        let window = match round % 5 {
            0 => Window::EVER,
            1 => Window::touched_since(time(rng)),
            _ => Window {
                moment: [Moment::Created, Moment::Touched, Moment::Ended][rng.usize(..3)],
                from: time(rng),
                until: time(rng),
            },
        };
        let listing = Listing {
            classes: classes().into_iter().filter(|_| rng.u8(..4) > 0).collect(),
            window,
            search: (rng.u8(..4) == 0).then(|| "OF T1".into()),
            order: if rng.bool() { Order::Created } else { Order::Moment },
            slice: Slice { offset: rng.u32(..3) * rng.u32(..20), limit: rng.u32(..30) },
        };
        let mut expected: Vec<_> = tickets.iter().rev().filter(|ticket| moment(ticket, window).is_some()).collect();
        let mut census = Census::new();
        expected.iter().for_each(|ticket| *census.entry(class(ticket)).or_default() += 1);
        expected.retain(|ticket| listing.classes.contains(&class(ticket)));
        expected.retain(|ticket| listing.search.is_none() || ticket.id.as_str().starts_with("t1"));
        expected.sort_by_key(|ticket| match listing.order {
            Order::Created => Reverse(Some(ticket.created_at)),
            Order::Moment => Reverse(moment(ticket, window)),
        });

        let query = BoardQuery { windows: vec![window], listings: vec![listing.clone()], ..BoardQuery::default() };
        let board = store.board(query).await.unwrap();
        let page = expected.iter().copied().skip(listing.slice.offset as usize).take(listing.slice.limit as usize);
        assert_eq!(board.censuses, [census], "{window:?}");
        assert_eq!(board.lists[0].total, expected.len() as u64, "{listing:?}");
        assert_eq!(board.lists[0].items, page.cloned().collect::<Vec<_>>(), "{listing:?}");
    }
}

/// A search that wants the ids has to walk the rows, and one that does not may use the census.
pub async fn a_counted_search_agrees_with_a_walk(store: Arc<dyn Store>) {
    let rng = &mut Rng::with_seed(7);
    let mut tickets: Vec<_> = (0..120).map(|number| ticket(&format!("t{number}"), time(rng).0)).collect();
    tickets.iter_mut().for_each(|ticket| shuffle(rng, ticket));
    commit(&store, tickets.into_iter().map(insert)).await;
    for _ in 0..100 {
        let search = Search {
            statuses: STATUSES.into_iter().filter(|_| rng.u8(..4) == 0).collect(),
            only_needy: rng.u8(..4) == 0,
            since: rng.bool().then(|| time(rng)),
            order: if rng.bool() { SearchOrder::Pressing } else { SearchOrder::Newest },
            slice: Slice { offset: rng.u32(..4) * rng.u32(..40), limit: [0, 7, 30, ALL][rng.usize(..4)] },
            ..Search::default()
        };
        let walked = store.search(Search { wants_ids: true, ..search.clone() }).await.unwrap();
        assert_eq!(store.search(search.clone()).await.unwrap(), Found { ids: Vec::new(), ..walked }, "{search:?}");
    }
}

pub async fn a_search_is_plain_text(store: Arc<dyn Store>) {
    let report = json!({"state": "done", "summary": "Said \"Hello\" 你好"}).to_string();
    let tickets = [
        Ticket { title: "100% of a_b\\c".into(), ..ticket("a", 1) },
        Ticket { intent: ODD_TEXT.into(), last_report: Some("{not JSON".into()), ..ticket("b", 2) },
        Ticket { life: failed("Disk FULL"), ..ticket("c", 3) },
        Ticket { last_report: Some(report), ..ticket("d", 4) },
        Ticket { title: "x".into(), intent: "y".into(), ..ticket("t-9f", 5) },
    ];
    commit(&store, tickets.map(insert)).await;
    let cases = [
        ("%", "b a"),
        ("a_b\\", "a"),
        ("1_0", ""),
        ("'失败'", "b"),
        ("k full", "c"),
        ("\"hello\" 你", "d"),
        ("T-9", "t-9f"),
    ];
    for (text, expected) in cases.into_iter().chain([("summary", "")]) {
        let listings = vec![Listing { search: Some(text.into()), ..everything() }];
        let mut board = store.board(BoardQuery { listings, ..BoardQuery::default() }).await.unwrap();
        assert_eq!(words(Ok(board.lists.remove(0).items), |ticket| ticket.id), expected, "{text}");
    }
}

pub async fn a_board_is_of_one_moment(store: Arc<dyn Store>) {
    let writer = store.clone();
    let writing = tokio::spawn(async move {
        for number in 0..60 {
            let id = format!("t{number}");
            commit(&writer, [insert(ticket(&id, number)), take_slot(HERE, &id, 1, ALL)]).await;
        }
    });
    let query = BoardQuery { windows: vec![Window::EVER], listings: vec![everything()], ..BoardQuery::default() };
    let mut seen = 0;
    while seen < 60 {
        let board = store.board(query.clone()).await.unwrap();
        seen = board.censuses[0].values().sum::<u64>() as usize;
        assert_eq!((board.lists[0].items.len(), board.slots.len()), (seen, seen));
        tokio::task::yield_now().await;
    }
    writing.await.unwrap();
}

pub async fn slots_backlog_and_verdicts(store: Arc<dyn Store>) {
    commit(&store, ["a", "b", "c"].map(|id| insert(ticket(id, 1)))).await;
    commit(&store, [take_slot(THERE, "c", 1, 1), take_slot(HERE, "a", 1, 1)]).await;
    let message = |id| channels::outbound(id, "ops", "thread", 1);
    commit(&store, ["p1", "d1", "p2", "sent", "d2", "gone", "p3", "p4"].map(|id| channels::queue(message(id)))).await;
    let (dropped, sent) = (OutboundState::Dropped, OutboundState::Sent);
    for (id, state, dismissed) in
        [("d1", dropped, false), ("d2", dropped, false), ("gone", dropped, true), ("sent", sent, false)]
    {
        commit(&store, [channels::revise(Outbound { state, dismissed, ..message(id) }, 1)]).await;
    }
    let verdicts = [Some(Verdict::Ignore), Some(Verdict::Accept), None, Some(Verdict::Accept)];
    for (number, verdict) in verdicts.into_iter().enumerate() {
        let created_at = Timestamp(number as i64);
        commit(
            &store,
            [decisions::put(Decision { verdict, created_at, ..decisions::decided(&number.to_string(), 1) })],
        )
        .await;
    }

    let query = BoardQuery {
        backlog: Slice { offset: 1, limit: 2 },
        decisions_from: Some(Timestamp(1)),
        ..BoardQuery::default()
    };
    let board = store.board(query).await.unwrap();
    assert_eq!(words(Ok(board.slots), |(host, ticket)| format!("{host}:{}", ticket.id)), "there:c here:a");
    assert_eq!((board.pending.total, board.dropped.total), (4, 2));
    assert_eq!(words(Ok([board.pending.items, board.dropped.items].concat()), |message| message.id), "p3 p2 d1");
    assert_eq!(board.verdicts, [(None, 1), (Some(Verdict::Accept), 2)].into());
}
