//! The `concierge` command beside a Harness.

use std::fs;

use anyhow::Result;
use concierge_testkit::stock::{self, RESULT_FILE};
use concierge_testkit::{Harness, ROUTER, until, worker_session};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn added_tickets_run_and_are_announced_to_a_router_that_the_plugin_creates() -> Result<()> {
    let model = stock_workers().await?;
    let mut harness = Harness::scripted(&model).install()?;
    let cli = harness.cli();
    let before_boot = cli.add("Filed while stopped").await?;
    assert_eq!(cli.ids("queued").await?, [before_boot.as_str()]);

    harness.start().await?;
    let router = harness.session(ROUTER);
    router.hears(&before_boot, "done").await?;
    let while_running = cli.add("Filed while running").await?;
    router.hears(&while_running, "done").await?;
    assert!(model.requests_from(ROUTER).is_empty(), "nobody has written to the Router");

    // The posts outlive a kill, and the model gets only their gist once somebody writes.
    harness.kill().await?;
    harness.start().await?;
    let router = harness.session(ROUTER);
    assert_each_announced_once(&model, &router, &[before_boot.clone(), while_running.clone()]).await?;
    let context = model.requests_from(ROUTER)[0].body.to_string();
    assert_mentions(&context, &[&format!("{before_boot} done, {while_running} done")]);
    assert!(!context.contains("Filed while"), "{context}");

    assert_eq!(harness.worker_file(&while_running, RESULT_FILE)?, "Filed while running\n");
    let tools = &model.requests_from(ROUTER)[0].tools;
    assert!(tools.iter().all(|tool| tool.starts_with("superagent_")), "not the Router preset: {tools:?}");
    let shown = cli.show(&while_running).await?;
    let states: Vec<_> = shown["reports"].as_array().unwrap().iter().map(|report| &report["state"]).collect();
    assert_eq!(states, ["progress", "done"]);
    assert_mentions(&harness.engine_log(), &[&while_running]);
    cli.run(&["status"]).await?;
    cli.run(&["doctor"]).await?;
    Ok(())
}

#[tokio::test]
async fn a_worker_is_confined_until_the_operator_grants_more() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let cli = harness.cli();
    let (ticket, bystander) = (cli.add("Write outside").await?, cli.add("Stay inside").await?);
    let worker = model.puppet(&worker_session(&ticket));
    let outside = harness.workspace().join("outside.txt");
    let write = json!({ "file_path": outside, "content": "reached" });
    let command = format!("printf reached > '{}'", outside.display());

    worker.bash(&command).await?;
    worker.call("write", write.clone()).await?.refusal()?;
    // Nobody is there to answer a dialog, so these come back at once.
    let escalation = json!({
        "description": "Write outside", "command": command,
        "sandbox_permissions": "danger-full-access", "justification": "The task needs it",
    });
    assert_mentions(worker.call("bash", escalation).await?.refusal()?, &["blocked"]);
    let question = json!({ "questions": [{ "id": "may", "question": "May I?" }] });
    assert_mentions(worker.call("ask_user_question", question).await?.refusal()?, &["blocked"]);
    assert!(!outside.exists());

    assert_mentions(&cli.failure(&["ticket", "grant", &ticket, "everything"]).await?, &["danger-full-access"]);
    cli.run(&["ticket", "grant", &ticket, "danger-full-access"]).await?;
    until("the grant to reach the running worker", async || worker.bash(&command).await.map(|_| outside.exists()))
        .await?;

    // It lasts into the Ticket's next round, and raises no other Ticket.
    fs::remove_file(&outside)?;
    model.puppet(&worker_session(&bystander)).bash(&command).await?;
    assert!(!outside.exists());
    worker.answer(stock::report(&ticket, "blocked", "Again?")).await?;
    cli.reaches(&ticket, "queued").await?;
    cli.run(&["ticket", "send", &ticket, "Yes, again"]).await?;
    worker.bash(&command).await?;
    assert_eq!(fs::read_to_string(&outside)?, "reached");
    Ok(())
}
