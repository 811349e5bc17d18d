//! A later build meets a released database, and the engines that still run on it.

use concierge_ports::inbound::commands::CostQuery;
use concierge_ports::inbound::views::cost::CostsBy;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::Status;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::error::StoreResult;
use concierge_ports::store::traits::Store;
use concierge_sqlite::FORMAT;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::fixture::{Fixture, VERSION_1_0_0, on_both, titled};

/// Neither can be applied twice, nor the second before the first.
const ADD: &str = "ALTER TABLE ticket ADD COLUMN later bigint NOT NULL DEFAULT 1";
const RAISE: &str = "UPDATE ticket SET later = later + 1";
const NEWER: &str = "a newer dsh-concierge wrote this database";

on_both!(
    VERSION_1_0_0:
    a_database_can_be_migrated_from_each_earlier_format,
    each_is_applied_once_and_in_order,
    one_that_fails_changes_nothing,
    an_older_store_that_is_open_writes_no_more,
    the_released_engine_is_refused_by_the_database,
    a_rewrite_keeps_unknown_fields_of_the_state,
    earlier_tokens_are_booked_once_and_have_no_price,
);

async fn remember(store: &dyn Store, key: &str) -> StoreResult<()> {
    store.commit(Change { writes: vec![Write::Remember { key: key.into(), value: "it".into() }] }).await
}

async fn a_database_can_be_migrated_from_each_earlier_format(fixture: Fixture) {
    let migrations = fixture.migrations();
    for count in 1..migrations.len() {
        fixture.open_with(migrations[..count].to_vec()).await.unwrap();
    }
    let world = fixture.host(&[]).await;
    assert_eq!(world.core.list(None, 0, 99).await.unwrap().len(), 10);
    remember(&*world.store, "key").await.unwrap();
}

async fn each_is_applied_once_and_in_order(fixture: Fixture) {
    for (later, expected) in [(&[ADD][..], 1), (&[ADD, RAISE, RAISE], 3), (&[ADD, RAISE, RAISE], 3)] {
        let (one, other) = tokio::join!(fixture.open_later(later), fixture.open_later(later));
        remember(&*one.and(other).unwrap().0, "key").await.unwrap();
        let values: Vec<_> = fixture.rows("ticket").iter().map(|row| row["later"].clone()).collect();
        assert_eq!(values, vec![json!(expected); 10]);
    }
}

async fn one_that_fails_changes_nothing(fixture: Fixture) {
    let (running, before) = (fixture.open().await, fixture.dump());
    let error = fixture.open_later(&[ADD, "UPDATE nowhere SET later = 2"]).await.err().unwrap();
    assert!(format!("{error:#}").contains("nowhere"), "{error:#}");
    assert_eq!(fixture.dump(), before);
    remember(&*running, "key").await.unwrap();
}

async fn an_older_store_that_is_open_writes_no_more(fixture: Fixture) {
    let older = fixture.open().await;
    remember(&*older, "before").await.unwrap();
    let (newer, _) = fixture.open_later(&[ADD]).await.unwrap();

    let refusal = remember(&*older, "after").await.unwrap_err().to_string();
    assert!(refusal.contains(NEWER), "{refusal}");
    assert_eq!(newer.remembered("after").await, Ok(None));
    let refusal = fixture.open_later(&[]).await.err().unwrap();
    assert!(format!("{refusal:#}").contains(NEWER), "{refusal:#}");
}

async fn the_released_engine_is_refused_by_the_database(fixture: Fixture) {
    let writes = ["INSERT INTO kv VALUES ('key', 'it')", "UPDATE ticket SET rounds = 9", "DELETE FROM slot"];
    fixture.execute_as_released("UPDATE ticket SET rounds = 8").unwrap();
    fixture.open_later(&[ADD]).await.unwrap();
    for write in writes {
        let refusal = fixture.execute_as_released(write).unwrap_err();
        assert!(format!("{refusal:#}").contains(NEWER), "{write}: {refusal:#}");
        fixture.execute(write).unwrap();
    }
}

async fn a_rewrite_keeps_unknown_fields_of_the_state(fixture: Fixture) {
    let later = json!({"list": [1, null, "二"], "large": u64::MAX});
    fixture.execute(&format!(r#"UPDATE ticket SET state = '{{"later":{later},' || substr(state, 2)"#)).unwrap();
    let mut world = fixture.host(&[]).await;
    let id = titled(&*world.store, "Mow the lawn").await.id;
    world.core.keep_lease().await.unwrap();
    world.restart().await;
    world.report(&id, ReportState::Done, "Mown").await.unwrap();

    assert_eq!(world.ticket(&id).await.status(), Status::Done);
    for row in fixture.rows("ticket") {
        let state: Value = serde_json::from_str(row["state"].as_str().unwrap()).unwrap();
        assert_eq!(state["later"], later, "{}", row["title"]);
    }
}

async fn earlier_tokens_are_booked_once_and_have_no_price(fixture: Fixture) {
    let tokens = |input| json!({"input": input, "output": 2, "cacheRead": 3});
    let state =
        json!({"said": ["\0"], "spend": {"tokens": tokens(900), "by_session": {"a": tokens(10), "b": tokens(20)}}});
    fixture.execute("UPDATE ticket SET state = '{}'").unwrap();
    fixture.execute(&format!("UPDATE ticket SET state = '{state}' WHERE title = 'Mow the lawn'")).unwrap();
    let world = fixture.host(&[]).await;
    let report = json!(world.core.costs(CostQuery { by: CostsBy::Ticket, ..CostQuery::default() }).await.unwrap());
    let note = "the config's `prices` has no price for tokens whose model was not recorded";
    let cost = json!({"unpriced": ["unknown"], "note": note});
    assert_eq!(report["total"], json!({"tokens": {"input": 30, "output": 4, "cacheRead": 6}, "cost": cost}));
    let by_day = world.core.costs(CostQuery { by: CostsBy::Day, ..CostQuery::default() }).await.unwrap();
    assert_eq!(json!(by_day)["total"], report["total"]);
    assert_eq!(report["lines"][0]["title"], "Mow the lawn");
    let id = titled(&*world.store, "Mow the lawn").await.id;
    assert_eq!(json!(world.core.detail(&id).await.unwrap().ticket.cost), cost);
}

#[tokio::test]
async fn a_sqlite_file_is_copied_before_it_is_migrated() {
    let fixture = Fixture::sqlite(&VERSION_1_0_0);
    fixture.open().await;
    fixture.open_later(&[ADD, RAISE]).await.unwrap();
    let copy = Connection::open(fixture.file().with_added_extension(format!("before-v{}", FORMAT + 1))).unwrap();
    let facts = "SELECT user_version, (SELECT count(*) FROM ticket) FROM pragma_user_version";
    assert_eq!(copy.query_row(facts, [], |row| row.try_into()), Ok((FORMAT, 10)));
}

#[test]
fn both_stores_have_the_same_number() {
    assert_eq!(concierge_sqlite::MIGRATIONS.len(), concierge_postgres::MIGRATIONS.len());
}
