//! Triggers, and the Threads that they are on.

use std::sync::Arc;

use concierge_ports::records::ticket::{Origin, Status, Subscription, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{
    Addressed, Channel, ClosureOutcome, Disposition, Place, Thread, ThreadState, Trigger,
};
use concierge_ports::store::board::Slice;
use concierge_ports::store::change::Write;
use concierge_ports::store::search::TriggerSearch;
use concierge_ports::store::traits::{Followers, Store, TriggerQuery};
use serde_json::{Value, json};

use crate::records::*;

pub fn thread(key: &str, revision: u64) -> Thread {
    Thread { key: key.into(), revision, ..Thread::default() }
}

pub fn put_thread(thread: Thread) -> Write {
    Write::PutThread(thread)
}

fn subscribe_as(origin: Origin, ticket: &str, key: &str) -> Write {
    Write::Subscribe(Subscription {
        ticket_id: ticket.into(),
        thread_key: key.into(),
        origin,
        created_at: Timestamp(1),
    })
}

pub fn subscribe(ticket: &str, key: &str) -> Write {
    subscribe_as(Origin::Source, ticket, key)
}

pub fn trigger(id: &str) -> Trigger {
    Trigger {
        id: id.into(),
        source: "a".into(),
        thread_key: "x".into(),
        actor: None,
        human: false,
        addressed: None,
        text: String::new(),
        meta: Value::Null,
        channel: None,
        url: None,
        disposition: Disposition::Stored,
        reason: None,
        at: Timestamp(0),
        created_at: Timestamp(0),
    }
}

pub fn store_trigger(trigger: Trigger) -> Write {
    Write::InsertTrigger(Box::new(trigger))
}

pub async fn every_field_of_a_trigger_comes_back(store: Arc<dyn Store>) {
    let full = Trigger {
        actor: Some(ODD_TEXT.into()),
        human: true,
        addressed: Some(Addressed::Direct),
        text: ODD_TEXT.repeat(10_000),
        meta: json!({"seq": ODD_TEXT, "number": 12}),
        channel: Some(Channel { source: "chat".into(), thread: "x".into(), address: json!({"to": ODD_TEXT}) }),
        url: Some("https://example.com/?a=%20".into()),
        disposition: Disposition::Filtered,
        reason: Some("own_message".into()),
        at: Timestamp(-5),
        created_at: Timestamp(6),
        ..trigger("chat:a:部署 '%_\\")
    };
    for written in [full, trigger("bare"), trigger("BARE")] {
        assert_eq!(store.trigger(&written.id).await, Ok(None));
        commit(&store, [store_trigger(written.clone())]).await;
        assert_eq!(store.trigger(&written.id).await, Ok(Some(written)));
    }
    assert_each_conflicts(&store, [store_trigger(Trigger { source: "b".into(), ..trigger("bare") })]).await;
}

pub async fn a_race_for_a_trigger_makes_one_ticket(store: Arc<dyn Store>) {
    let changes = (0..50).map(|n| vec![insert(ticket(&n.to_string(), n)), store_trigger(trigger("e1"))]);
    assert_one_winner(race(&store, changes).await);
    assert_eq!(store.open_counts().await.unwrap().queued, 1);
}

/// The sender's own time, `at`, orders nothing.
pub async fn a_search_of_triggers_goes_on_where_it_stopped(store: Arc<dyn Store>) {
    // Several have the same time, and the clock was set back before the last.
    let rows = (0..20).map(|number| Trigger {
        source: if number == 4 { "b" } else { "a" }.into(),
        text: if [0, 3, 4, 5, 6, 7, 17, 19].contains(&number) { "A Gate 大门" } else { "hay" }.into(),
        created_at: Timestamp(number % 19 / 4),
        ..trigger(&format!("m{number}"))
    });
    commit(&store, rows.map(store_trigger)).await;
    let search = |from, reach, offset| TriggerSearch {
        source: "a".into(),
        text: "gATE 大".into(),
        from,
        reach,
        slice: Slice { offset, limit: 2 },
    };
    for (reach, expected) in [
        (None, "m17 m7|m6 m5|m19 m3|m0"),
        (Some(5), "m17||m7 m6|m5 m19|m3 m0"),
        (Some(1), "|m17||||||||||m7|m6|m5|m19|m3|||m0"),
    ] {
        let (mut pages, mut next) = (Vec::new(), Some(Place::NEWEST));
        while let Some(from) = next {
            let found = store.search_triggers(search(from, reach, 0)).await.unwrap();
            pages.push(words(Ok(found.triggers), |each| each.id));
            next = found.next;
        }
        assert_eq!(pages.join("|"), expected, "{reach:?}");
    }
    let third = store.search_triggers(search(Place::NEWEST, None, 4)).await.unwrap();
    assert_eq!(words(Ok(third.triggers), |each| each.id), "m19 m3");
}

pub async fn triggers_are_filtered_newest_first(store: Arc<dyn Store>) {
    use Disposition::{Filtered, Stored};
    let rows = [
        ("m", "a", "x", Stored, 1),
        ("z", "b", "y", Stored, 2),
        ("c", "a", "x", Filtered, 2),
        ("k", "a", "y", Stored, 2),
        ("b", "b", "y", Filtered, 3),
        ("d", "a", "x", Stored, 3),
    ];
    for (id, source, thread, disposition, at) in rows {
        let (source, thread_key, at, created_at) = (source.into(), thread.into(), Timestamp(-at), Timestamp(at));
        commit(&store, [store_trigger(Trigger { source, thread_key, disposition, at, created_at, ..trigger(id) })])
            .await;
    }
    let of = |source: Option<&str>, disposition| TriggerQuery::Of { source: source.map(Into::into), disposition };
    for (query, all) in [
        (of(None, None), "d b k c z m"),
        (of(Some("a"), None), "d k c m"),
        (of(None, Some(Stored)), "d k z m"),
        (of(None, Some(Filtered)), "b c"),
        (of(Some("a"), Some(Stored)), "d k m"),
        (of(Some("missing"), Some(Stored)), ""),
        (TriggerQuery::AdmittedOn("x".into()), "d m"),
        (TriggerQuery::AdmittedOn("y".into()), "k z"),
    ] {
        for limit in [0, 1, 3, ALL] {
            let expected = all.split(' ').take(limit as usize).collect::<Vec<_>>().join(" ");
            assert_eq!(words(store.triggers(query.clone(), limit).await, |each| each.id), expected, "{query:?}");
        }
    }
}

pub async fn revisions_guard_a_thread(store: Arc<dyn Store>) {
    assert_one_winner(race(&store, (0..20).map(|_| vec![put_thread(thread("x", 1))])).await);
    let state = ThreadState {
        head: Some("abc".into()),
        pushed_by: Some("t-1".into()),
        follow_ups: 2,
        has_open_question: true,
        bot_streak: 4,
    };
    let second = Thread { watched: true, state, ..thread("x", 2) };
    assert_one_winner(race(&store, (0..20).map(|_| vec![put_thread(second.clone())])).await);
    assert_eq!(store.followers(&"x".into()).await.unwrap().thread, second);
    assert_each_conflicts(
        &store,
        [("x", 1), ("x", 2), ("x", 4), ("new", 2)].map(|(key, n)| put_thread(thread(key, n))),
    )
    .await;
}

pub async fn followers_go_by_the_order_of_subscribing(store: Arc<dyn Store>) {
    let followers = async || store.followers(&"x".into()).await.unwrap();
    assert_eq!(followers().await, Followers { thread: thread("x", 0), live: Vec::new(), last: None });

    let [old, new, last] = [("old", 1), ("new", 3), ("last", 2)].map(|(id, at)| ticket(id, at));
    commit(&store, [&old, &new, &last, &ticket("elsewhere", 4)].map(|ticket| insert(ticket.clone()))).await;
    let subscriptions = [
        subscribe("new", "x"),
        subscribe_as(Origin::Router, "old", "x"),
        subscribe("last", "x"),
        subscribe("elsewhere", "x1"),
        subscribe_as(Origin::Router, "new", "x"),
    ];
    commit(&store, subscriptions).await;
    let ended = |ticket: &Ticket, status| Ticket { life: life(status, Timestamp(1)), revision: 2, ..ticket.clone() };
    commit(&store, [update(ended(&last, Status::Cancelled), 2)]).await;
    let live = vec![(new.clone(), Origin::Source), (old.clone(), Origin::Router)];
    assert_eq!(followers().await, Followers { thread: thread("x", 0), live, last: None });

    commit(&store, [update(ended(&new, Status::Done), 2), update(ended(&old, Status::Failed), 2)]).await;
    let last = Some(ended(&last, Status::Cancelled));
    assert_eq!(followers().await, Followers { thread: thread("x", 0), live: Vec::new(), last });
}

pub async fn watched_threads(store: Arc<dyn Store>) {
    let watched = |key: &str| put_thread(Thread { watched: true, ..thread(key, 1) });
    commit(&store, ["g:a_:b", "g:a_:部", "g:a_:B", "g:a_:gone", "g:ab:1", "G:a_:1"].map(watched)).await;
    commit(&store, [put_thread(thread("g:a_:never", 1)), put_thread(thread("g:a_:gone", 2))]).await;
    assert_eq!(words(store.watched_threads("g:a_:").await, |thread| thread.key), "g:a_:B g:a_:b g:a_:部");
}

/// A pull request can be reopened and closed again.
pub async fn a_thread_may_close_twice(store: Arc<dyn Store>) {
    for outcome in [ClosureOutcome::Closed, ClosureOutcome::Merged] {
        let closed = Write::CloseThread { key: "x".into(), outcome, at: Timestamp(1), now: Timestamp(2) };
        assert_eq!(attempt(&store, [closed]).await, Ok(()));
    }
    assert_eq!(store.followers(&"x".into()).await.unwrap().thread, thread("x", 0));
}
