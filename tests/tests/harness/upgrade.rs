//! Installing over a state directory that the JavaScript plugin left behind.

use std::fs;

use anyhow::Result;
use concierge_testkit::stock::RESULT_FILE;
use concierge_testkit::{Harness, ROUTER};
use serde_json::json;

use crate::support::*;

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

    let desk = open_desk(&harness, &model).await?;
    assert_mentions(&desk.read("report:t-closed").await?, &["Drew the banner"]);
    assert_eq!(desk.read("msg:t-closed-m0").await?, "Draw a banner, at length");
    assert_eq!(harness.cli().show("t-failed").await?["ticket"]["failure"], "No ladder");

    let ask = json!({ "text": "Make it blue", "continues": "t-closed" });
    let successor = string(&desk.call("superagent_ask", ask).await?.json()?["ticket_id"])?;
    harness.cli().reaches(&successor, "done").await?;
    assert_eq!(harness.worker_file(&successor, RESULT_FILE)?, "An old banner\nMake it blue\n");
    Ok(())
}
