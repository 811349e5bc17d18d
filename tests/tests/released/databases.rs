//! Today's build on the databases that version 1.0.0 left in the middle of its work.

use std::sync::Arc;
use std::time::Duration;

use concierge_github::GitHub;
use concierge_ports::outbound::source_kind::SourceKind;
use concierge_ports::records::channel::OutboundState;
use concierge_ports::records::checkout::branch_of;
use concierge_ports::records::report::ReportState;
use concierge_sql::{ToRow, Value as Cell};
use concierge_testkit::http_client;
use concierge_tests::{FakeSession, ROUTER, mention, session};
use concierge_webhook::Webhook;
use serde_json::{Value, json};

use crate::fixture::{Fixture, Row, keeps, on_both, tickets, titled};

on_both!(VERSION_1_0_0: opening_keeps_every_value, the_history_reads_as_it_was_written, open_work_is_finished);

/// A Ticket's claim is now written inside its `life`. The row loses the old key only if the same claim is there, or none.
fn with_life_moved(row: &Row, cells: &[(&str, serde_json::Value)]) -> Row {
    let document = |cell: &serde_json::Value| serde_json::from_str::<serde_json::Value>(cell.as_str()?).ok();
    let mut row = row.clone();
    let now = cells.iter().find(|(name, _)| *name == "state").and_then(|(_, cell)| document(cell));
    if let Some((mut before, now)) = row.get("state").and_then(document).zip(now)
        && let Some(checkout) = before.get_mut("checkout").and_then(serde_json::Value::as_object_mut)
        && let Some(claim) = checkout.shift_remove("claim")
    {
        let is_kept = |key: &&str| now["life"].to_string().contains(&format!("\"{key}\":{}", claim[key]));
        if claim.is_null() || ["commit", "summary", "round"].iter().all(is_kept) {
            row.insert("state".into(), before.to_string().into());
        }
    }
    row
}

/// What was read holds all that was stored: written back, each record would be its row again.
fn assert_read_whole<T: ToRow>(records: &[T], rows: &[Row]) {
    assert_eq!(records.len(), rows.len(), "{}", T::TABLE);
    assert!(!rows.is_empty(), "{}", T::TABLE);
    for record in records {
        let cells = record.cells().unwrap().into_iter().map(|cell| match cell.value {
            Cell::Bool(truth) => (cell.name, json!(truth)),
            Cell::Int(number) => (cell.name, json!(number)),
            Cell::Text(text) => (cell.name, json!(text)),
        });
        let cells: Vec<_> = cells.collect();
        let is_it = |row: Row| cells.iter().all(|(name, now)| row.get(*name).is_none_or(|before| keeps(now, before)));
        assert!(
            rows.iter().map(|row| with_life_moved(row, &cells)).any(is_it),
            "{} had no such row: {cells:?}",
            T::TABLE
        );
    }
}

async fn opening_keeps_every_value(fixture: Fixture) {
    let mut before = fixture.dump();
    let store = fixture.open().await;
    for (table, rows) in fixture.dump() {
        for row in &before[table] {
            assert!(rows.iter().any(|now| keeps(&json!(now), &json!(row))), "{table} has lost {row:?}");
        }
    }

    let (tickets, mut messages, mut subscriptions) = (tickets(&*store).await, Vec::new(), Vec::new());
    for ticket in &tickets {
        messages.extend(store.messages(&ticket.id, 99).await.unwrap());
        subscriptions.extend(store.subscriptions(&ticket.id).await.unwrap());
    }
    let hosts = store.hosts().await.unwrap();
    // On PostgreSQL, version 1.0.0 wrote an empty list where SQLite has a null. Both are read as no leads.
    let leads = before.get_mut("ticket").unwrap().iter_mut().map(|row| &mut row["leads"]);
    leads.filter(|leads| **leads == "[]").for_each(|leads| *leads = Value::Null);
    assert_read_whole(&tickets, &before["ticket"]);
    assert_read_whole(&messages, &before["message"]);
    assert_read_whole(&subscriptions, &before["subscription"]);
    assert_read_whole(&hosts, &before["host"]);
    assert_read_whole(&store.lane_heads(&hosts[0].id).await.unwrap(), &before["effect"]);
    assert_read_whole(&store.outbounds(None, 99).await.unwrap(), &before["channel_message"]);
    assert_read_whole(&store.decisions(99).await.unwrap(), &before["semantic_decision"]);
}

async fn the_history_reads_as_it_was_written(fixture: Fixture) {
    let world = fixture.host(&[]).await;
    let (tickets, mut states) = (tickets(&*world.store).await, Vec::new());
    for ticket in &tickets {
        states.push(world.state(&ticket.id).await);
    }
    assert_eq!(states.join(" "), "done failed cancelled done running done answer running dependency queued");

    let read = async |reference: &str| world.read(&session(ROUTER), reference).await.unwrap();
    let translated = &tickets[0];
    assert_eq!(read(&translated.intent).await.matches("译成中文 🙂").count(), 600);
    assert!(read(&format!("report:{}", translated.id)).await.contains("手册已译完"));
    let messages = world.store.messages(&translated.id, 9).await.unwrap();
    assert!(messages.iter().any(|message| message.text.as_deref() == Some(r"Keep the 'quotes' and the \ too")));
    assert_eq!(tickets[1].failure().as_deref(), Some("No ladder"));
    assert!(read(&format!("ticket:{}", tickets[3].id)).await.contains("feed://ops:pull-1"));

    let (sources, http) = (world.store.sources().await.unwrap(), http_client().unwrap());
    let kinds: [Arc<dyn SourceKind>; 2] = [Arc::new(Webhook::new(http.clone())), Arc::new(GitHub::new(http))];
    for kind in kinds {
        let source = sources.iter().find(|source| source.kind == kind.name()).unwrap();
        assert_eq!(kind.check(source), Ok(()));
        assert_eq!(source.common().policy.allowed[0].id, "alice");
        assert_eq!(source.enabled, source.kind == "webhook");
    }
}

async fn open_work_is_finished(fixture: Fixture) {
    let mut world = fixture.host(&[]).await;
    world.core.keep_lease().await.unwrap();
    world.restart().await;
    let id = async |title| titled(&*world.store, title).await.id;

    // Its check was under way.
    let footer = id("Fix the footer").await;
    assert_eq!(world.state(&footer).await, "done");
    assert_eq!(world.repositories.pushed.lock().unwrap()[&branch_of(&footer)], "c2");
    assert_eq!(world.chat.posted_texts(), [""; 0], "the reply keeps its time");

    world.send(&id("Paint the fence").await, "Green").await;
    for title in ["Mow the lawn", "Paint the fence", "Rake the grass", "Water the roses"] {
        let ticket = id(title).await;
        world.worker(&ticket, FakeSession::step);
        assert_eq!(world.brief(&ticket)["task"], title);
        world.report(&ticket, ReportState::Done, title).await.unwrap();
    }
    world.pass(Duration::from_mins(2)).await;
    // An event that was taken in before is not taken in again.
    world.post("team", mention("3", "ops:2", "alice", "Count the chairs")).await;

    let all = tickets(&*world.store).await;
    assert!(all.len() == 10 && all.iter().all(|ticket| ticket.ended_at().is_some()), "{all:#?}");
    assert_eq!(world.store.slots(&world.settings.host).await, Ok(Vec::new()));
    assert_eq!(world.chat.posted_texts(), ["Twelve chairs"]);
    assert_eq!(world.store.outbounds(Some(OutboundState::Pending), 9).await, Ok(Vec::new()));
    let heard = world.heard(ROUTER).await;
    let mut heard: Vec<_> = heard.iter().map(|notice| notice["summary"].as_str().unwrap()).collect();
    heard.sort_unstable();
    let endings = ["Fixed the footer", "Mow the lawn", "Paint the fence", "Rake the grass", "Water the roses"];
    assert_eq!(heard, [&endings[..], &["Which colour?"]].concat());
}
