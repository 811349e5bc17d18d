//! `superagent_list`.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{Ask, ControlAction, ListQuery, ListedStatus, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_tests::{ROUTER, World, session, worker};
use serde_json::{Value, json};

use crate::minutes;

async fn list(world: &World, query: ListQuery) -> Value {
    json!(world.core.list_tickets(&session(ROUTER), query).await.unwrap())
}

async fn titles(world: &World, query: ListQuery) -> Vec<String> {
    let listed = list(world, query).await;
    listed["tickets"].as_array().unwrap().iter().map(|row| row["title"].as_str().unwrap().into()).collect()
}

async fn refusal(world: &World, query: ListQuery) -> String {
    world.core.list_tickets(&session(ROUTER), query).await.unwrap_err().to_string()
}

async fn finish(world: &World, request: &str, summary: &str) {
    let ticket = world.file(request).await;
    world.report(&ticket, ReportState::Done, summary).await.unwrap();
}

#[tokio::test]
async fn the_status_leads_with_what_is_pressing_and_disturbs_no_worker() {
    let world = World::with(Settings { concurrency: 1, ..Settings::default() }).await;
    let asking = world.file("Migrate the orders").await;
    world.report(&asking, ReportState::Blocked, "May I drop the table?").await.unwrap();
    finish(&world, "Write the notes", &"They are long. ".repeat(20)).await;
    let running = world.file("Draw the chart").await;
    let waiting = world.file("Count the stock").await;
    let prompts = world.told(&running, "");

    let listed = list(&world, ListQuery::default()).await;
    assert_eq!(listed["totals"]["all"], 4);
    assert_eq!(["queued", "running", "done", "needs_operator"].map(|key| &listed["totals"][key]), [2, 1, 1, 1]);
    let rows = &listed["tickets"];
    assert_eq!([&rows[0]["id"], &rows[1]["id"], &rows[2]["id"]], [&asking, &running, &waiting].map(|id| id.as_str()));
    assert_eq!((&rows[0]["waits_for"], &rows[0]["summary"]), (&json!(["answer"]), &json!("May I drop the table?")));
    assert_eq!((&rows[0]["needs_operator"], &rows[2]["waits_for"]), (&json!(true), &json!(["slot"])));
    let whole = world.read(&session(ROUTER), rows[3]["read"].as_str().unwrap()).await.unwrap();
    assert_eq!(whole.matches("They are long.").count(), 20);
    world.settle().await;
    assert_eq!(world.told(&running, ""), prompts);

    let of = |status| ListQuery { status: Some(status), ..ListQuery::default() };
    assert_eq!(titles(&world, of(ListedStatus::NeedsOperator)).await, ["Migrate the orders"]);
    assert_eq!(titles(&world, of(ListedStatus::Open)).await.len(), 3);
    let page = |offset| ListQuery { offset, limit: Some(3), ..ListQuery::default() };
    assert_eq!(list(&world, page(0)).await["next_offset"], 3);
    assert_eq!(titles(&world, page(3)).await, ["Write the notes"]);
    assert_eq!(list(&world, page(3)).await.get("next_offset"), None);

    world.control(&session(ROUTER), ControlAction::Pause, None).await.unwrap();
    assert_eq!(list(&world, ListQuery::default()).await["paused"], true);
    let denied = world.core.list_tickets(&worker(&running), ListQuery::default()).await;
    assert!(matches!(denied, Err(Error::Forbidden(..))), "{denied:?}");
}

#[tokio::test]
async fn an_empty_list_names_its_filters() {
    let world = World::new().await;
    assert_eq!(list(&world, ListQuery::default()).await.get("note"), None);
    world.file("Draw the chart").await;

    let about = |status| ListQuery { words: "chart".into(), status: Some(status), ..ListQuery::default() };
    assert_eq!(list(&world, about(ListedStatus::Open)).await.get("note"), None);
    let empty = list(&world, about(ListedStatus::Failed)).await;
    let note = empty["note"].as_str().unwrap();
    assert!(note.contains(r#"words "chart", status "failed". "#) && note.contains("without filters"), "{note}");
}

#[tokio::test]
async fn a_full_page_of_long_questions_fits_in_a_tools_result() {
    const HARNESS_CUTS_AT_BYTES: usize = 50_000;
    let world = World::new().await;
    // Each of these letters takes four bytes.
    let long = "𠀀".repeat(500);
    for number in 0..21 {
        let ticket = world.file(&format!("{number} {long}")).await;
        world.report(&ticket, ReportState::Blocked, &long).await.unwrap();
    }
    let page = list(&world, ListQuery { limit: Some(u32::MAX), ..ListQuery::default() }).await;
    assert_eq!(page["next_offset"], 20);
    let bytes = page.to_string().len();
    assert!(bytes < HARNESS_CUTS_AT_BYTES, "{bytes}");
}

#[tokio::test]
async fn past_work_is_found_by_words_days_and_project() {
    let projects = [("site".into(), Project::default()), ("idle".into(), Project::default())].into();
    let world = World::with(Settings { projects, ..Settings::default() }).await;
    world.clock.move_to(jiff::tz::TimeZone::fixed(jiff::tz::offset(-8)));
    let first_day = world.clock.now().in_zone(world.clock.zone()).date().to_string();
    finish(&world, "Look into the invoices", &format!("{} The Rounding was wrong.", "Checked. ".repeat(900))).await;
    world.clock.set(world.clock.now() + minutes(6 * 24 * 60));
    finish(&world, "修复登录页", "发票没有问题").await;
    let ask = Ask { text: "Restyle the invoices".into(), project: Some("site".into()), ..Ask::default() };
    world.open(&session(ROUTER), ask).await;

    let words = |words: &str| ListQuery { words: words.into(), ..ListQuery::default() };
    assert_eq!(titles(&world, words("\"rounding\", INVOICE")).await, ["Look into the invoices"]);
    assert_eq!(titles(&world, words("发票")).await, ["修复登录页"]);
    let days = |since: &str, until: &str| ListQuery {
        since: Some(since.into()),
        until: Some(until.into()),
        ..words("invoice")
    };
    assert_eq!(titles(&world, days("5d", "Today")).await, ["Restyle the invoices"]);
    assert_eq!(titles(&world, days("6d", "yesterday")).await, ["Look into the invoices"]);
    assert_eq!(titles(&world, days(&first_day, &first_day)).await, ["Look into the invoices"]);
    assert!(refusal(&world, days("last week", "today")).await.contains("since must be a date"));

    let on = |project: &str| ListQuery { project: Some(project.into()), ..ListQuery::default() };
    assert_eq!(titles(&world, on("site")).await, ["Restyle the invoices"]);
    assert_eq!(list(&world, on("idle")).await["totals"]["all"], 0);
    assert!(refusal(&world, on("sight")).await.contains(r#"["idle", "site"]"#));
    assert!(refusal(&world, words(&"x".repeat(201))).await.contains("200 characters"));
}
