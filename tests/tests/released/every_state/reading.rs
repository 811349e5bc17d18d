//! The databases open whole.

use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::panel_query::PanelQuery;
use concierge_ports::inbound::tools::{ListQuery, Tools};
use concierge_sql::TABLES;
use concierge_tests::{ROUTER, session};
use serde_json::{Value, json};

use super::{host, id, surroundings, text, views};
use crate::fixture::{Fixture, keeps, on_both};

on_both!(
    COMMIT_427A0DB:
    opening_keeps_every_value,
    each_ticket_is_shown_as_it_was,
    the_panel_and_the_router_find_each_ticket,
    results_can_be_read,
);

/// The tables that the commit has beside those of version 1.0.0.
const ADDED_TABLES: [&str; 4] = ["result", "result_part", "schedule", "spending"];

/// The one value that a migration changes: a result that waits needs the operator.
fn as_migrated(mut row: Value) -> Value {
    if row["landing"] == "waiting" && row["needs"].is_null() {
        row["needs"] = "result".into();
        // Only PostgreSQL lists its generated columns.
        if let Some(needy) = row.get_mut("needy") {
            *needy = true.into();
        }
    }
    row
}

async fn opening_keeps_every_value(fixture: Fixture) {
    let before: Vec<_> = TABLES.into_iter().chain(ADDED_TABLES).map(|table| (table, fixture.rows(table))).collect();
    fixture.open().await;
    for (table, rows) in before {
        let now: Vec<Value> = fixture.rows(table).into_iter().map(Value::Object).collect();
        for row in rows.into_iter().map(Value::Object).map(as_migrated) {
            assert!(now.iter().any(|now| keeps(now, &row)), "{table} has lost {row}");
        }
    }
}

async fn each_ticket_is_shown_as_it_was(fixture: Fixture) {
    let host = host(&fixture).await;
    let before = surroundings();
    let now = views(&host).await;
    assert_eq!(now.len(), before.tickets.len());
    for (now, before) in now.iter().zip(&before.tickets) {
        for (field, value) in before.as_object().unwrap() {
            assert!(keeps(&now[field], value), "{}: {field} was {value}, and is {}", before["title"], now[field]);
        }
        // That commit gave a result that simply waits no `needs`.
        let simply_waits = before["landing"]["state"] == "waiting" && before["needs"].is_null();
        assert_eq!(now["needs"] == "result", simply_waits, "{}", before["title"]);
    }
    let queues = json!(host.core.merge_queues().await.unwrap());
    assert!(keeps(&queues, &before.merge_queues), "{queues:#}");
    let schedules = json!(host.core.schedules().await.unwrap());
    assert!(keeps(&schedules, &before.schedules), "{schedules:#}");
}

async fn the_panel_and_the_router_find_each_ticket(fixture: Fixture) {
    let host = host(&fixture).await;
    let panel = json!(host.core.view(PanelQuery { page_size: Some(100), ..PanelQuery::default() }).await.unwrap());
    for before in surroundings().tickets {
        let title = text(&before, "title");
        let row = panel["tickets"].as_array().unwrap().iter().find(|row| row["id"] == before["id"]);
        assert_eq!(row.map(|row| &row["status"]), Some(&before["status"]), "{title}");
        let read = host.read(&session(ROUTER), &format!("ticket:{}", text(&before, "id"))).await.unwrap();
        assert!(read.contains(title), "{title}: {read}");
    }
    let search = ListQuery { words: "已译完".into(), ..ListQuery::default() };
    let found = json!(host.core.list_tickets(&session(ROUTER), search).await.unwrap());
    assert_eq!((&found["totals"]["all"], &found["tickets"][0]["title"]), (&json!(1), &json!("done")));
}

async fn results_can_be_read(fixture: Fixture) {
    let host = host(&fixture).await;
    for (reference, words) in [
        (format!("file:{}/手册.md", id("done")), "译成中文 🙂"),
        (format!("diff:{}", id("landed")), "+landed"),
        (format!("check:{}", id("waiting")), "Testing waiting"),
        (format!("diff:{}", id("failed")), "+half"),
        (format!("report:{}", id("question")), "Which colour?"),
    ] {
        let read = host.read(&session(ROUTER), &reference).await.unwrap();
        assert!(read.contains(words), "{reference}: {read}");
    }
}
