//! Installing over a state directory that the JavaScript plugin left behind, and being overtaken by a newer build.

use std::fs;

use anyhow::Result;
use concierge_ports::records::ticket::Status;
use concierge_ports::store::traits::{TicketQuery, TicketStore};
use concierge_postgres::PostgresStore;
use concierge_sqlite::SqliteStore;
use concierge_testkit::postgres::Database;
use concierge_testkit::stock::RESULT_FILE;
use concierge_testkit::{Harness, Model, ROUTER, until, worker_session};
use serde_json::json;

use crate::support::*;

const LATER: &str = "ALTER TABLE ticket ADD COLUMN later bigint";
const NEWER: &str = "a newer dsh-concierge wrote this database";

#[tokio::test]
async fn open_tickets_are_finished_and_history_stays_readable() -> Result<()> {
    let model = stock_workers().await?;
    let mut harness = Harness::scripted(&model).install()?;
    fs::create_dir_all(harness.worker_dir("t-closed"))?;
    fs::write(harness.worker_dir("t-closed").join(RESULT_FILE), "An old banner\n")?;
    rusqlite::Connection::open(harness.database())?.execute_batch(include_str!("original_v5.sql"))?;
    harness.start().await?;

    // The Session that filed them is gone, so the plugin's own Router is told, and only of what ends now.
    let open = ["t-running".to_owned(), "t-queued".to_owned()];
    assert_each_announced_once(&model, &harness.session(ROUTER), &open).await?;
    assert_eq!(harness.worker_file("t-running", RESULT_FILE)?, "Paint the fence\n");
    assert_eq!(harness.worker_file("t-queued", RESULT_FILE)?, "修剪草坪\n");

    let tools = open_desk(&harness, &model).await?;
    assert_mentions(&tools.read("report:t-closed").await?, &["Drew the banner"]);
    assert_eq!(tools.read("msg:t-closed-m0").await?, "Draw a banner, at length");
    assert_eq!(harness.cli().show("t-failed").await?["ticket"]["failure"], "No ladder");

    let ask = json!({ "text": "Make it blue", "continues": "t-closed" });
    let successor = string(&tools.call("superagent_ask", ask).await?.json()?["ticket_id"])?;
    harness.cli().reaches(&successor, "done").await?;
    assert_eq!(harness.worker_file(&successor, RESULT_FILE)?, "An old banner\nMake it blue\n");
    Ok(())
}

#[tokio::test]
async fn a_running_engine_stops_when_a_newer_build_migrates_its_file() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let migrations = [concierge_sqlite::MIGRATIONS, &[LATER]].concat().leak();
    assert_stops(&harness, &model, async { Ok(SqliteStore::open_with(&harness.database(), migrations).await?) }).await
}

#[tokio::test]
async fn a_running_engine_stops_when_a_newer_host_migrates_its_database() -> Result<()> {
    let (model, database, folder) = (puppet_workers().await?, Database::new()?, tempfile::tempdir()?);
    let mut config = json!({ "database": database.url, "hostId": "older" });
    if let Some(password) = &database.password {
        fs::write(folder.path().join("password"), password)?;
        config["databasePasswordFile"] = json!(folder.path().join("password"));
    }
    let harness = Harness::scripted(&model).config(config).start().await?;
    let migrations = [concierge_postgres::MIGRATIONS, &[LATER]].concat();
    let (address, password) =
        (database.url.parse().map_err(anyhow::Error::msg)?, database.password.as_deref().map(Into::into));
    let migrate = async { Ok(PostgresStore::open_with(&address, password.as_ref(), &migrations).await?) };
    assert_stops(&harness, &model, migrate).await
}

/// Lets a newer build open the database while a worker runs.
async fn assert_stops(
    harness: &Harness,
    model: &Model,
    migrate: impl Future<Output = Result<impl TicketStore>>,
) -> Result<()> {
    let router = harness.create_router(OPERATOR).await?;
    let (ticket, _) = hire(model, &router, "Paint the fence").await?;
    let tools = open_desk(harness, model).await?;

    let newer = migrate.await?;
    until("the engine to say why it stops", async || Ok(harness.console().contains(NEWER))).await?;
    let worker = harness.session(&worker_session(&ticket));
    until("the worker to be stopped", async || Ok(!worker.is_loaded().await?)).await?;

    assert_mentions(tools.call("superagent_ask", json!({ "text": "Mow the lawn" })).await?.refusal()?, &[NEWER]);
    assert_mentions(&harness.cli().failure(&["status"]).await?, &[NEWER]);
    let tickets = newer.tickets(TicketQuery::Newest { status: None, offset: 0 }, 9).await?;
    assert_eq!(tickets.iter().map(|ticket| ticket.status()).collect::<Vec<_>>(), [Status::Running]);
    Ok(())
}
