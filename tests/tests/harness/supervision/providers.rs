//! An OpenAI-style provider, whose errors reach the plugin as words with no status.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use concierge_testkit::{
    Harness, Model, ROUTER, Reply, Request, Usage, eventually_within, stock, until, worker_session,
};
use serde_json::json;
use tokio::sync::watch;

use crate::doctor::finds;
use crate::support::*;

const CURSED: &str = "Upset the gateway";
const SUMMARY: &str = "So far, many words.";
const ROUTINE: &str = "Do routine job";
/// The provider asks for the price of the longest answer that a request allows, so it would still take a small one.
const AFFORDABLE_TOKENS: u64 = 1200;

fn script(request: &Request, has_credit: bool) -> Reply {
    let limit = request.body["max_completion_tokens"].as_u64().or(request.body["max_tokens"].as_u64());
    let task = request.brief().map(|brief| brief["task"].to_string()).unwrap_or_default();
    match request.ticket_id() {
        _ if !has_credit && limit.is_none_or(|limit| limit > AFFORDABLE_TOKENS) => {
            Reply::Error { status: 402, retry_after_s: None }
        }
        Some(_) if task.contains(CURSED) => Reply::Error { status: 500, retry_after_s: None },
        Some(ticket) if task.contains(ROUTINE) => stock::report(ticket, "done", "Finished"),
        Some(_) => Reply::Hold,
        // Its brief, by which a worker is known here, has given way to the summary.
        None if request.texts.iter().any(|text| text.contains(SUMMARY)) => Reply::Hold,
        None if request.tools.is_empty() => Reply::text("Yes"),
        None => stock::router(request),
    }
}

#[tokio::test]
async fn one_tickets_errors_fail_it_alone_and_a_lack_of_credit_fails_none() -> Result<()> {
    let (credit, has_credit) = watch::channel(true);
    let model = Model::start(move |request| std::future::ready(script(&request, *has_credit.borrow()))).await?;
    let provider = json!({
        "api": "openai-completions",
        "baseURL": format!("{}/v1", model.url()),
        "apiKeyEnv": "GATEWAY_KEY",
        "models": [{ "id": "tiny", "contextWindow": 200_000, "maxTokens": 4096 }],
        "retryPolicy": { "mode": "normal", "maxRetries": 0 },
    });
    let harness = Harness::scripted(&model)
        .env("GATEWAY_KEY", "scripted")
        .row(json!({ "id": "llm-pi-ai", "config": { "providers": { "gateway": provider } } }))
        .row(json!({ "id": "agent-default-model", "config": { "provider": "gateway", "model": "tiny" } }))
        .config(json!({ "concurrency": 3 }))
        .start()
        .await?;
    scenario(compaction_is_counted(&harness, &model)).await?;
    scenario(only_one_worker_gets_errors(&harness, &model)).await?;
    scenario(the_credit_runs_out(&harness, &credit)).await
}

async fn only_one_worker_gets_errors(harness: &Harness, model: &Model) -> Result<()> {
    let (cli, router) = (harness.cli(), harness.session(ROUTER));
    let healthy = [cli.add("Run a long command").await?, cli.add("Think for a long time").await?];
    let [running, thinking] = healthy.each_ref().map(|ticket| model.puppet(&worker_session(ticket)));
    running.answer(Reply::bash("until [ -e go ]; do sleep 0.5; done; echo whole > result")).await?;
    thinking.request().await?;

    let (cursed, behind) = (cli.add(CURSED).await?, cli.add(ROUTINE).await?);
    cli.reaches(&behind, "done").await?;
    let resting = cli.show(&cursed).await?["ticket"].take();
    assert!(resting["endedAt"].is_null(), "it gives up its slot while it rests: {resting}");
    // Its rests come to 65 s, in which the processor is free for other tests.
    eventually_within(Duration::from_mins(3), "the Ticket to be given up", async || {
        Ok((model.requests_from(&worker_session(&cursed)).len() == 4).then_some(()))
    })
    .await?;
    assert_mentions(&router.hears(&cursed, "failed").await?.summary, &["500", "The server had an error"]);

    fs::write(harness.worker_dir(&healthy[0]).join("go"), "")?;
    until("the command to finish", async || Ok(harness.worker_file(&healthy[0], "result").is_ok())).await?;
    for (ticket, worker) in healthy.iter().zip([running, thinking]) {
        let ends: Vec<_> =
            harness.session(&worker_session(ticket)).turns().await?.into_iter().map(|it| it.end).collect();
        assert_eq!(ends, [None], "it is still in its first turn");
        worker.answer(stock::report(ticket, "done", "Finished")).await?;
        assert_eq!(cli.reaches(ticket, "done").await?["rounds"], 1);
    }
    Ok(())
}

async fn compaction_is_counted(harness: &Harness, model: &Model) -> Result<()> {
    let ticket = harness.cli().add("Write at length").await?;
    let (session, worker) = (harness.session(&worker_session(&ticket)), model.puppet(&worker_session(&ticket)));
    let costing = |input| Usage { input, output: 0, cache_read: 0 };
    // The second answer fills the context, so the next request is for a summary.
    for input in [50_000, 140_000] {
        let calls = vec![("bash".to_owned(), json!({ "description": "Nothing", "command": "true" }))];
        worker.answer(Reply::Message { text: Some("word ".repeat(32_000)), calls, usage: costing(input) }).await?;
    }
    worker.answer(Reply::text(SUMMARY).with_usage(costing(7000))).await?;
    until("the summary", async || Ok(session.events().await?.iter().any(|it| it.kind == "compaction/summary"))).await?;
    until("its tokens to be counted", async || {
        Ok(harness.cli().show(&ticket).await?["ticket"]["tokens"]["input"] == 197_000)
    })
    .await?;
    harness.cli().run(&["ticket", "cancel", &ticket]).await.map(drop)
}

async fn the_credit_runs_out(harness: &Harness, credit: &watch::Sender<bool>) -> Result<()> {
    let (cli, mut tickets) = (harness.cli(), Vec::new());
    credit.send_replace(false);
    for job in 1..=5 {
        tickets.push(cli.add(&format!("{ROUTINE} {job}")).await?);
    }
    until("all five to wait", async || {
        let mut all = cli.tickets().await?;
        all.retain(|ticket| tickets.iter().any(|id| ticket["id"] == *id));
        ensure!(all.iter().all(|ticket| ticket["endedAt"].is_null()), "one has failed: {all:?}");
        Ok(all.iter().all(|ticket| ticket["holds"] == json!(["provider"])))
    })
    .await?;
    finds(harness, "problem provider", &["gateway/tiny", "requires more credits"]).await?;

    credit.send_replace(true);
    for ticket in &tickets {
        cli.reaches(ticket, "done").await?;
        harness.session(ROUTER).hears(ticket, "done").await?;
    }
    Ok(())
}
