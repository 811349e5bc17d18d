//! Tickets, the queries over them, and their subscriptions.

use std::sync::Arc;

use concierge_ports::records::landing::LandingState;
use concierge_ports::records::life::{Blocker, Ending, Life};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{
    Artefact, Hold, Need, Origin, Permission, Priority, Status, Subscription, Ticket,
};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::{OpenCounts, Store, TicketQuery};
use concierge_ports::why::Why;

use crate::records::*;

/// Moves every field that is fixed at creation off its default.
fn with_fixed_fields(ticket: Ticket) -> Ticket {
    Ticket {
        title: ODD_TEXT.into(),
        thread_key: "webhook:chat:运维:1".into(),
        router_session: Some("router".into()),
        intent: "blob:blob-1".into(),
        origin: Origin::Source,
        source_origin: Some("chat".into()),
        leads: vec![ODD_TEXT.into(), "t-lead".into()],
        reopened_from: Some("t-earlier".into()),
        created_at: Timestamp(1_800_000_000_001),
        ..ticket
    }
}

/// Moves every other field off its default.
fn with_changing_fields(mut ticket: Ticket) -> Ticket {
    ticket.state.filers = vec![router_id(HERE, "router")];
    ticket.state.artefacts = vec![Artefact::File("文档/a.md".into())];
    ticket.state.permission = Some(Permission::ReadOnly);
    Ticket {
        life: Life::Closed { at: Timestamp(4), ending: Ending::Cancelled(Some(Why::quote(ODD_TEXT))) },
        session_id: Some("worker".into()),
        updated_at: Timestamp(2),
        started_at: Some(Timestamp(3)),

        rounds: 5,
        last_report: Some("{not JSON".into()),
        last_report_state: Some(ReportState::Blocked),

        blocked_retries: 6,
        nudged_at: Some(Timestamp(7)),

        priority: Priority::Low,

        host: Some(THERE.into()),
        needs: Some(Need::Budget),
        test: true,
        ..ticket
    }
}

fn closed(id: &str, at: i64, status: Status, ended_at: i64) -> Ticket {
    Ticket { life: life(status, Timestamp(ended_at)), ..ticket(id, at) }
}

fn newest(status: Option<Status>, offset: u32) -> TicketQuery {
    TicketQuery::Newest { status, offset }
}

fn with_artefact(keys: &[&str]) -> TicketQuery {
    TicketQuery::WithArtefact(keys.iter().map(ToString::to_string).collect())
}

/// Each query returns these ids in this order, and under any limit the first that many.
async fn check(store: &Arc<dyn Store>, table: &[(TicketQuery, &str)]) {
    for (query, expected) in table {
        for limit in [ALL, 2, 1, 0] {
            let expected: Vec<_> = expected.split_whitespace().take(limit as usize).collect();
            let found = words(store.tickets(query.clone(), limit).await, |ticket| ticket.id);
            assert_eq!(found, expected.join(" "), "{query:?} with limit {limit}");
        }
    }
}

pub async fn every_field_comes_back(store: Arc<dyn Store>) {
    let held = Ticket { life: blocked([Blocker::Answer(Some(Timestamp(8))), Blocker::Stale]), ..ticket("held", 1) };
    for ticket in [ticket("bare", 1), held, with_fixed_fields(with_changing_fields(ticket("full", 1)))] {
        assert_eq!(store.ticket(&ticket.id).await, Ok(None));
        commit(&store, [insert(ticket.clone())]).await;
        assert_eq!(store.ticket(&ticket.id).await, Ok(Some(ticket.clone())));
        assert_eq!(store.tickets(newest(None, 0), 1).await, Ok(vec![ticket]));
    }
}

pub async fn an_update_writes_all_but_the_fixed_fields(store: Arc<dyn Store>) {
    commit(&store, [insert(ticket("a", 1))]).await;
    for (revision, next) in [(2, with_changing_fields(ticket("a", 1))), (3, ticket("a", 1))] {
        commit(&store, [update(with_fixed_fields(next.clone()), revision)]).await;
        assert_eq!(store.ticket(&"a".into()).await, Ok(Some(Ticket { revision, ..next })));
    }
}

pub async fn queries_filter_order_and_limit(store: Arc<dyn Store>) {
    let (here, there, wake) = (Some(HERE.into()), Some(THERE.into()), |at| Some(Timestamp(at)));
    let tickets = [
        Ticket { priority: Priority::Low, ..ticket("low", 1) },
        ticket("plain", 2),
        Ticket { host: here.clone(), ..ticket("bound", 3) },
        Ticket { priority: Priority::High, ..ticket("high", 4) },
        Ticket { host: there.clone(), ..ticket("away", 5) },
        ticket("slotted", 6),
        Ticket { life: blocked([Blocker::Answer(wake(90))]), needs: Some(Need::Blocked), ..ticket("asks", 7) },
        Ticket { life: blocked([Blocker::Answer(wake(80)), Blocker::Paused]), ..ticket("paused", 8) },
        Ticket { life: life(Status::Running, Timestamp(1)), ..ticket("run", 9) },
        Ticket { life: life(Status::Running, Timestamp(1)), host: here, ..ticket("run-here", 10) },
        Ticket { life: life(Status::Running, Timestamp(1)), host: there, ..ticket("run-there", 11) },
        Ticket { revision: 0, ..closed("done", 12, Status::Done, 60) },
        Ticket { needs: Some(Need::Failed), ..closed("failed", 13, Status::Failed, 70) },
        closed("cancelled", 14, Status::Cancelled, 50),
    ];
    // Backwards, so that the order of insertion cannot pass for the order in time.
    commit(&store, tickets.into_iter().rev().map(insert)).await;
    commit(&store, [take_slot(HERE, "slotted", 1, 1)]).await;
    let keys = [file_under("run", &["x", "y"]), file_under("low", &["y"]), file_under("done", &["x"])];
    commit(&store, keys).await;

    let table = [
        (TicketQuery::IdStartsWith("run".into()), "run run-here run-there"),
        (TicketQuery::Open, "low plain bound high away slotted asks paused run run-here run-there"),
        (TicketQuery::RecentlyClosed, "failed done cancelled"),
        (newest(None, 0), "cancelled failed done run-there run-here run paused asks slotted away high bound plain low"),
        (newest(None, 11), "bound plain low"),
        (newest(None, 14), ""),
        (newest(Some(Status::Running), 1), "run-here run"),
        (newest(Some(Status::Cancelled), 0), "cancelled"),
        (TicketQuery::Running(HERE.into()), "run run-here"),
        (TicketQuery::Running(THERE.into()), "run run-there"),
        (TicketQuery::Ready(HERE.into(), Vec::new()), "high plain bound low"),
        (TicketQuery::Ready(THERE.into(), Vec::new()), "high plain away low"),
        (TicketQuery::Holding(Hold::Answer), "asks paused"),
        (TicketQuery::Holding(Hold::Paused), "paused"),
        (TicketQuery::Holding(Hold::Budget), ""),
        (TicketQuery::Waking, "paused asks"),
        (TicketQuery::NeedingAttention, "failed asks"),
        (with_artefact(&["x"]), "run"),
        (with_artefact(&["x", "y", "z"]), "low run"),
        (with_artefact(&[]), ""),
        (TicketQuery::Unadopted, "done"),
    ];
    check(&store, &table).await;
    assert_eq!(store.open_counts().await, Ok(OpenCounts { queued: 8, held: 2, running: 3 }));
}

pub async fn ties_go_by_insertion(store: Arc<dyn Store>) {
    let held = |id| Ticket {
        life: blocked([Blocker::Stale, Blocker::NotBefore(Timestamp(9))]),
        needs: Some(Need::Stale),
        ..ticket(id, 1)
    };
    let running = |id| Ticket { life: life(Status::Running, Timestamp(1)), ..ticket(id, 1) };
    commit(&store, ["r2", "r3", "r1"].map(running).map(insert)).await;
    commit(&store, ["h2", "h3", "h1"].map(held).map(insert)).await;
    commit(&store, ["q2", "q3", "q1"].map(|id| insert(ticket(id, 1)))).await;
    let ends = [("c2", Status::Failed), ("c3", Status::Cancelled), ("c1", Status::Done)];
    commit(&store, ends.map(|(id, status)| insert(closed(id, 1, status, 2)))).await;
    commit(&store, [file_under("q1", &["x"]), file_under("q3", &["y"]), file_under("q2", &["y"])]).await;
    // An update must not cost a Ticket its place.
    commit(&store, [update(ticket("q2", 1), 2), update(held("h2"), 2)]).await;

    let table = [
        (TicketQuery::Open, "r2 r3 r1 h2 h3 h1 q2 q3 q1"),
        (TicketQuery::RecentlyClosed, "c1 c3 c2"),
        (newest(None, 0), "c1 c3 c2 q1 q3 q2 h1 h3 h2 r1 r3 r2"),
        (newest(Some(Status::Running), 0), "r1 r3 r2"),
        (TicketQuery::Running(HERE.into()), "r2 r3 r1"),
        (TicketQuery::Ready(HERE.into(), Vec::new()), "q2 q3 q1"),
        (TicketQuery::Holding(Hold::Stale), "h2 h3 h1"),
        (TicketQuery::Waking, "h2 h3 h1"),
        (TicketQuery::NeedingAttention, "h1 h3 h2"),
        (with_artefact(&["x", "y"]), "q2 q3 q1"),
    ];
    check(&store, &table).await;
}

pub async fn queries_follow_updates(store: Arc<dyn Store>) {
    assert_eq!(store.open_counts().await, Ok(OpenCounts::default()));
    commit(&store, [insert(Ticket { revision: 0, ..ticket("a", 1) }), file_under("a", &["x"])]).await;
    let steps = [
        (Ticket { life: blocked([Blocker::Budget]), ..ticket("a", 1) }, ["a", "", "", "a"]),
        (closed("a", 1, Status::Done, 2), ["", "", "a", ""]),
        (ticket("a", 1), ["", "a", "", "a"]),
    ];
    for (revision, (next, [holding, ready, recently_closed, filed])) in (1..).zip(steps) {
        commit(&store, [update(next, revision)]).await;
        let table = [
            (TicketQuery::Holding(Hold::Budget), holding),
            (TicketQuery::Ready(HERE.into(), Vec::new()), ready),
            (TicketQuery::RecentlyClosed, recently_closed),
            (with_artefact(&["x"]), filed),
            (TicketQuery::Unadopted, ""),
        ];
        check(&store, &table).await;
    }
}

pub async fn artefact_keys_are_replaced(store: Arc<dyn Store>) {
    commit(&store, ["a", "b", "c"].map(|id| insert(ticket(id, 1)))).await;
    commit(&store, ["a", "b", "c"].map(|id| file_under(id, &["old"]))).await;
    commit(&store, [file_under("a", &["文档/a.md", "文档/a.md"]), file_under("c", &[])]).await;
    check(&store, &[(with_artefact(&["old"]), "b"), (with_artefact(&["文档/a.md"]), "a")]).await;
}

fn with_result(state: LandingState, mut ticket: Ticket) -> Ticket {
    ticket.state.landing = Some(serde_json::from_value(serde_json::json!({"state": state})).unwrap());
    ticket
}

pub async fn results_are_found_by_their_state(store: Arc<dyn Store>) {
    use LandingState::{Landed, Landing, Waiting};
    let [late, early, none] =
        [("late", 9), ("early", 5), ("none", 1)].map(|(id, end)| closed(id, 0, Status::Done, end));
    commit(&store, [with_result(Waiting, late.clone()), with_result(Waiting, early), none].map(insert)).await;
    check(&store, &[(TicketQuery::Landing(Waiting), "early late"), (TicketQuery::Landing(Landing), "")]).await;
    let landed = with_result(Landed, Ticket { revision: late.revision + 1, ..late });
    commit(&store, [Write::UpdateTicket(landed.clone().into())]).await;
    check(&store, &[(TicketQuery::Landing(Waiting), "early")]).await;
    assert_eq!(store.tickets(TicketQuery::Landing(Landed), 5).await, Ok(vec![landed]));
}

pub async fn the_latest_landed_come_first_and_the_reverted_not_at_all(store: Arc<dyn Store>) {
    use LandingState::{Landed, Reverted, Waiting};
    let results = [("late", Landed, 9), ("early", Landed, 5), ("tie", Landed, 5), ("waits", Waiting, 7)];
    let results = results.map(|(id, state, end)| with_result(state, closed(id, 0, Status::Done, end)));
    let late = results[0].clone();
    commit(&store, results.map(insert)).await;
    check(&store, &[(TicketQuery::LatestLanded, "late tie early")]).await;
    assert_eq!(store.tickets(TicketQuery::LatestLanded, 1).await, Ok(vec![late.clone()]));

    let reverted = with_result(Reverted, Ticket { revision: late.revision + 1, ..late });
    commit(&store, [Write::UpdateTicket(reverted.into())]).await;
    check(&store, &[(TicketQuery::LatestLanded, "tie early"), (TicketQuery::Landing(Reverted), "late")]).await;
}

pub async fn subscriptions(store: Arc<dyn Store>) {
    let follow = |ticket: &str, thread: &str, at| Subscription {
        ticket_id: ticket.into(),
        thread_key: thread.into(),
        origin: Origin::Source,
        created_at: Timestamp(at),
    };
    commit(&store, [ticket("new", 2), ticket("old", 1), closed("done", 0, Status::Done, 3)].map(insert)).await;
    let own = [follow("new", "z", 5), follow("new", "chat:运维", 5), follow("new", "a_c", 4)];
    commit(&store, own.clone().map(Write::Subscribe)).await;
    let again = Subscription { origin: Origin::Router, ..follow("new", "z", 1) };
    let others = [again, follow("old", "chat:🙂", 6), follow("old", "abc", 7), follow("done", "chat:运维", 1)];
    commit(&store, others.map(Write::Subscribe)).await;

    let [first, second, earliest] = own;
    assert_eq!(store.subscriptions(&"new".into()).await, Ok(vec![earliest, first, second]));
    for (prefix, expected) in
        [("chat:", "old new"), ("chat:运维", "new"), ("a_", "new"), ("CHAT:", ""), ("hat", ""), ("%", ""), ("*", "")]
    {
        assert_eq!(words(store.open_subscriptions(prefix).await, |found| found.ticket_id), expected, "{prefix}");
    }
    assert_eq!(words(store.open_subscriptions("").await, |found| found.ticket_id), "old old new new new");
}
