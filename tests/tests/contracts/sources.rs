//! Sources, and the counters of what came through them.

use std::collections::BTreeMap;
use std::sync::Arc;

use concierge_ports::records::installation::Tally;
use concierge_ports::records::source::{Health, HealthState, Polling, Source};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::Thread;
use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreError;
use concierge_ports::store::traits::Store;
use concierge_ports::why;
use serde_json::{Value, json};

use crate::records::*;
use crate::threads::{put_thread, subscribe, thread};

fn source(id: &str, revision: u64) -> Source {
    Source { id: id.into(), revision, kind: "chat".into(), config: json!({}), ..Source::default() }
}

fn put(source: Source) -> Write {
    Write::PutSource(Box::new(source))
}

fn check(id: &str, revision: u64) -> Write {
    Write::CheckSource { id: id.into(), revision }
}

fn moved(id: &str, cursor: Option<&str>, health: Option<Health>, polling: Option<Polling>) -> Write {
    Write::MoveSource { id: id.into(), cursor: cursor.map(Into::into), health, polling }
}

fn health(failures: u32) -> Option<Health> {
    Some(Health { state: HealthState::Error, detail: why::source_disconnected(ODD_TEXT), at: Timestamp(7), failures })
}

fn polling(at: i64) -> Polling {
    Polling { polled_at: Timestamp(at), due_at: Timestamp(at + 1), checkpoint: json!({"seen": [ODD_TEXT, at]}) }
}

pub async fn the_operator_and_the_traffic_write_different_fields(store: Arc<dyn Store>) {
    let full = Source {
        kind: "other".into(),
        enabled: true,
        config: json!({"z": ODD_TEXT, "policy": {"allowed": [{"id": "安"}]}}),
        bot_id: Some("bot".into()),
        token_fingerprint: Some("…1ec1c26b".into()),
        since: Timestamp(3),
        updated_at: Timestamp(4),
        cursor: Some(ODD_TEXT.into()),
        health: health(1),
        polling: polling(1),
        ..source("a", 1)
    };
    let unmoved = Source { cursor: None, health: None, polling: Polling::default(), ..full.clone() };
    commit(&store, [put(full.clone())]).await;
    assert_eq!(store.sources().await, Ok(vec![unmoved]));

    let one_by_one = [
        moved("a", Some(ODD_TEXT), None, None),
        moved("a", None, health(1), None),
        moved("a", None, None, Some(polling(1))),
        moved("a", None, None, None),
        moved("missing", Some("9"), health(9), Some(polling(9))),
    ];
    commit(&store, one_by_one).await;
    assert_eq!(store.sources().await, Ok(vec![full.clone()]));

    commit(&store, [put(source("a", 2))]).await;
    let replaced = Source { cursor: full.cursor, health: full.health, polling: full.polling, ..source("a", 2) };
    assert_eq!(store.sources().await, Ok(vec![replaced]));
}

pub async fn a_null_config_leaves_the_stored_one(store: Arc<dyn Store>) {
    let config = json!({"kept": true});
    commit(&store, [put(Source { config: config.clone(), ..source("a", 1) })]).await;
    commit(&store, [put(Source { config: Value::Null, ..source("a", 2) })]).await;
    assert_eq!(store.sources().await, Ok(vec![Source { config, ..source("a", 2) }]));
}

pub async fn sources_are_ordered_by_their_bytes(store: Arc<dyn Store>) {
    commit(&store, ["b", "a_1", "B", "a-2", "a"].map(|id| put(source(id, 1)))).await;
    assert_eq!(words(store.sources().await, |source| source.id), "B a a-2 a_1 b");
}

pub async fn revisions_guard_a_source(store: Arc<dyn Store>) {
    commit(&store, [put(source("a", 1)), put(source("a", 2)), moved("a", Some("1"), None, None), check("a", 2)]).await;
    let broken = [
        put(source("a", 1)),
        put(source("a", 2)),
        put(source("a", 4)),
        put(source("new", 2)),
        check("a", 1),
        check("a", 3),
        check("missing", 0),
    ];
    assert_each_conflicts(&store, broken).await;
}

/// What was admitted under an allow-list must not be stored after that list was replaced.
pub async fn a_check_is_ordered_against_a_change(store: Arc<dyn Store>) {
    commit(&store, [put(source("a", 1))]).await;
    let logged = |write, kind| vec![write, Write::Log(entry(Some("order"), kind, 1))];
    let changes = (0..21)
        .map(|n| if n == 10 { logged(put(source("a", 2)), "changed") } else { logged(check("a", 1), "checked") });
    let outcomes = race(&store, changes).await;
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Ok(()) | Err(StoreError::Conflict))));
    assert!(words(store.log(&"order".into(), ALL).await, |entry| entry.kind).ends_with("changed"));
}

pub async fn removing_takes_only_its_own_subscriptions(store: Arc<dyn Store>) {
    let keys = ["chat:a_:1", "chat:a_:部署", "chat:ab:1", "chat:A_:1", "chat:a_"];
    commit(&store, [put(source("a_", 1)), put(source("ab", 1)), insert(ticket("t", 1))]).await;
    commit(&store, keys.map(|key| subscribe("t", key))).await;
    commit(&store, keys.map(|key| put_thread(Thread { watched: true, ..thread(key, 1) }))).await;

    let remove = || Write::RemoveSource { id: "a_".into(), prefix: "chat:a_:".into() };
    commit(&store, [remove(), remove()]).await;
    assert_eq!(words(store.sources().await, |source| source.id), "ab");
    assert_eq!(words(store.subscriptions(&"t".into()).await, |each| each.thread_key), "chat:ab:1 chat:A_:1 chat:a_");
    assert_eq!(words(store.watched_threads("chat:").await, |each| each.key), "chat:A_:1 chat:a_ chat:ab:1");
    assert_each_conflicts(&store, [check("a_", 1), put_thread(thread("chat:a_:1", 2))]).await;
    commit(&store, [put(source("a_", 1))]).await;
}

pub async fn tallies(store: Arc<dyn Store>) {
    let count = |host: &str, tally| Write::Count { host: host.into(), tally };
    assert_eq!(store.tallies().await, Ok(BTreeMap::new()));
    let outcomes = race(&store, (0..20).map(|_| vec![count(HERE, Tally::Received)])).await;
    assert_eq!(outcomes, vec![Ok(()); 20]);
    commit(&store, [count(THERE, Tally::Received), count(HERE, Tally::OwnDropped)]).await;
    assert_eq!(store.tallies().await, Ok([(Tally::Received, 21), (Tally::OwnDropped, 1)].into()));
    commit(&store, [Write::ResetTallies(HERE.into())]).await;
    assert_eq!(store.tallies().await, Ok([(Tally::Received, 1)].into()));
}
