//! Work in progress survives whatever happens to the processes, with no input from anyone.

use anyhow::Result;
use concierge_testkit::stock::RESULT_FILE;
use concierge_testkit::{Gate, Harness, Reply, until, worker_session};
use serde_json::json;

use crate::support::*;

/// Upsets a Harness that has three workers in the middle of a turn and two Tickets queued.
async fn check(workers_survive: bool, upset: impl AsyncFnOnce(&mut Harness) -> Result<()>) -> Result<()> {
    let gate = Gate::default();
    let model = gated_workers(&gate).await?;
    let mut harness = Harness::scripted(&model).config(json!({ "concurrency": 3 })).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let mut tickets = Vec::new();
    for job in 1..=5 {
        tickets.push(file(&model, &router, &format!("Do job {job}")).await?);
    }
    until("three workers to be at the gate", async || {
        let is_at_gate = |ticket: &String| {
            let requests = model.requests_from(&worker_session(ticket));
            requests.iter().any(|request| request.results.iter().any(|result| result.tool == "bash"))
        };
        Ok(tickets[..3].iter().all(is_at_gate))
    })
    .await?;
    assert_eq!(harness.cli().ids("running").await?.len(), 3);
    assert_eq!(harness.cli().ids("queued").await?.len(), 2);

    upset(&mut harness).await?;

    // Each comes back in its own Session, which still holds what it did before. One that survived is still waiting for
    // the model, so its brief waits for its next step.
    for ticket in &tickets[..3] {
        until("a worker to be told that it is resuming", async || {
            let is_in_round_two = harness.cli().show(ticket).await?["ticket"]["rounds"] == 2;
            let has_read = model.requests_from(&worker_session(ticket)).iter().any(|request| {
                request.brief().is_some_and(|brief| brief["resumed"] == true) && !request.results.is_empty()
            });
            Ok(is_in_round_two && (workers_survive || has_read))
        })
        .await?;
    }
    assert_eq!(harness.cli().ids("queued").await?.len(), 2);

    gate.open();
    assert_each_announced_once(&model, &router, &tickets).await?;
    for (ticket, job) in tickets.iter().zip(1..) {
        assert_eq!(harness.cli().show(ticket).await?["ticket"]["status"], "done");
        assert!(harness.worker_file(ticket, RESULT_FILE)?.starts_with(&format!("Do job {job}\n")));
    }
    Ok(())
}

#[tokio::test]
async fn after_the_harness_is_killed() -> Result<()> {
    check(false, async |harness| {
        harness.kill().await?;
        harness.start().await
    })
    .await
}

#[tokio::test]
async fn after_the_harness_is_stopped() -> Result<()> {
    check(false, async |harness| {
        harness.stop().await?;
        harness.start().await
    })
    .await
}

#[tokio::test]
async fn after_the_engine_is_killed() -> Result<()> {
    check(true, async |harness| harness.kill_engine().await).await
}

#[tokio::test]
async fn after_the_config_changes() -> Result<()> {
    check(false, async |harness| harness.reload(json!({ "concurrency": 3, "inlineChars": 3000 })).await).await
}

#[tokio::test]
async fn a_router_finishes_its_turn_and_then_knows_the_projects_of_a_new_config() -> Result<()> {
    let model = stock_workers().await?;
    let mut harness = Harness::scripted(&model).start().await?;
    let (router, puppet) = (harness.create_router(DESK).await?, model.puppet(DESK));
    let project = |name: &str| json!({"projects": {name: {"path": harness.workspace()}}});
    for (config, name) in [(project("shop"), "shop"), (project("site"), "site")] {
        router.prompt("Think it over").await?;
        let tools = puppet.request().await?.tools.clone();
        let registered = harness.console().matches("registered").count();
        harness.reload(config).await?;
        until("the new preset", async || Ok(harness.console().matches("registered").count() > registered)).await?;
        assert!(!puppet.call("superagent_list", json!({})).await?.is_error);
        assert_ne!(puppet.request().await?.projects, [name], "its context changed in the middle of a turn");
        puppet.answer(Reply::text("Done.")).await?;
        until("the turn to be completed", async || {
            Ok(router.turns().await?.iter().all(|turn| turn.end.as_deref() == Some("completed")))
        })
        .await?;

        router.prompt("And now?").await?;
        let request = puppet.request().await?;
        assert_eq!(request.projects, [name]);
        assert_mentions(&request.system, &["`land`"]);
        assert_eq!(request.tools, tools);
        assert!(!puppet.call("superagent_list", json!({})).await?.is_error);
        puppet.answer(Reply::text("Nothing.")).await?;
    }
    Ok(())
}

#[tokio::test]
async fn after_the_plugin_is_switched_off_and_on() -> Result<()> {
    check(false, async |harness| {
        harness.set_enabled(false).await?;
        harness.set_enabled(true).await
    })
    .await
}
