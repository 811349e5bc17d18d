//! Guards, and what a Change leaves behind when one does not hold.

use std::sync::Arc;

use concierge_ports::records::router::Producer;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreError;
use concierge_ports::store::traits::{Store, TicketQuery};

use crate::records::*;

pub async fn a_broken_guard_fails_the_whole_change(store: Arc<dyn Store>) {
    let (known, unknown) = (router_id(HERE, "known"), router_id(HERE, "unknown"));
    let setup = [
        insert(ticket("a", 1)),
        update(ticket("a", 1), 2),
        insert(ticket("b", 2)),
        take_slot(HERE, "a", 1, 1),
        Write::InsertMessage(message("m", "a", 1)),
        Write::InsertBlob(blob("blob")),
        insert_report("a", 1),
        Write::PutRouter(router(&known, 1)),
        Write::PutRouter(router(&known, 2)),
        Write::PostNotice(notice(&known, "waiting", Producer::Terminal)),
        Write::PostNotice(notice(&known, "taken", Producer::Terminal)),
        take_notice(&known, "taken"),
        Write::Enqueue(effect("pending", HERE, "lane", 1)),
        Write::Enqueue(effect("settled", HERE, "lane", 1)),
        Write::SettleEffect("settled".into()),
        put_installation(1),
        put_installation(2),
    ];
    commit(&store, setup).await;

    for (guard, broken) in [
        ("a Ticket's id is taken", insert(Ticket { thread_key: "other".into(), ..ticket("a", 3) })),
        ("a Ticket's revision is stale", update(ticket("a", 1), 2)),
        ("a Ticket's revision skips one", update(ticket("a", 1), 4)),
        ("the Ticket is missing", update(ticket("missing", 1), 1)),
        ("the Ticket holds a slot", take_slot(HERE, "a", 2, 9)),
        ("the Ticket holds a slot elsewhere", take_slot(THERE, "a", 2, 9)),
        ("the slots are all taken", take_slot(HERE, "b", 1, 1)),
        ("there are no slots", take_slot(THERE, "b", 1, 0)),
        ("a message's id is taken", Write::InsertMessage(message("m", "b", 2))),
        ("a blob's id is taken", Write::InsertBlob(blob("blob"))),
        ("a report's number is taken", insert_report("a", 1)),
        ("a Router is created twice", Write::PutRouter(router(&known, 1))),
        ("a Router's revision is stale", Write::PutRouter(router(&known, 2))),
        ("a Router's revision skips one", Write::PutRouter(router(&known, 4))),
        ("a new Router starts at two", Write::PutRouter(router(&unknown, 2))),
        ("the notice was taken", take_notice(&known, "taken")),
        ("the notice is another Router's", take_notice(&unknown, "waiting")),
        ("an effect's id is taken", Write::Enqueue(effect("pending", THERE, "other", 2))),
        ("the effect to settle is gone", Write::SettleEffect("settled".into())),
        ("the effect to defer is gone", defer("settled", 2, "late")),
        ("the standing is created twice", put_installation(1)),
        ("the standing's revision is stale", put_installation(2)),
        ("the standing's revision skips one", put_installation(4)),
    ] {
        let writes = [insert(ticket("before", 3)), broken, remember("after", guard)];
        assert_eq!(attempt(&store, writes).await, Err(StoreError::Conflict), "{guard}");
        assert_eq!(store.ticket(&"before".into()).await, Ok(None), "{guard}");
        assert_eq!(store.remembered("after").await, Ok(None), "{guard}");
    }
}

pub async fn writes_see_the_earlier_ones_of_their_change(store: Arc<dyn Store>) {
    let backwards = [update(ticket("a", 1), 2), insert(ticket("a", 1))];
    assert_eq!(attempt(&store, backwards.clone()).await, Err(StoreError::Conflict));
    commit(&store, backwards.into_iter().rev()).await;
    commit(&store, []).await;
    assert_eq!(store.ticket(&"a".into()).await.unwrap().unwrap().revision, 2);
}

pub async fn a_failed_change_does_not_harm_concurrent_ones(store: Arc<dyn Store>) {
    let is_good = |n: &i64| n % 3 != 0;
    let changes = (0..90).map(|n| {
        let mut writes = vec![insert(ticket(&n.to_string(), n)), Write::Log(entry(Some("shared"), "tried", n))];
        writes.extend((!is_good(&n)).then(|| Write::SettleEffect("missing".into())));
        writes
    });
    let expected: Vec<_> = (0..90).map(|n| if is_good(&n) { Ok(()) } else { Err(StoreError::Conflict) }).collect();
    assert_eq!(race(&store, changes).await, expected);

    let good = words(Ok((0..90).filter(is_good).collect()), |n| n);
    assert_eq!(words(store.tickets(TicketQuery::Open, ALL).await, |ticket| ticket.id), good);
    assert_eq!(store.log(&"shared".into(), ALL).await.unwrap().len(), 60);
}

pub async fn a_race_for_a_revision_has_one_winner(store: Arc<dyn Store>) {
    commit(&store, [insert(ticket("a", 1))]).await;
    let outcomes = race(&store, (0..20).map(|rounds| vec![update(Ticket { rounds, ..ticket("a", 1) }, 2)])).await;
    let winner = store.ticket(&"a".into()).await.unwrap().unwrap().rounds;
    let expected: Vec<_> = (0..20).map(|n| if n == winner { Ok(()) } else { Err(StoreError::Conflict) }).collect();
    assert_eq!(outcomes, expected);
}
