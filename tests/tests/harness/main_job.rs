//! A request becomes a Ticket, a worker does it, and the Router answers once.

use std::time::Instant;

use anyhow::{Context, Result};
use concierge_testkit::stock::{self, RESULT_FILE};
use concierge_testkit::{Gate, Harness, Model, Reply, eventually, until, worker_session};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn five_requests_share_two_slots_and_are_each_announced_once() -> Result<()> {
    let gate = Gate::default();
    let model = gated_workers(&gate).await?;
    let harness = Harness::scripted(&model).config(json!({ "concurrency": 2 })).start().await?;
    let router = harness.create_router(OPERATOR).await?;

    let requests = ["Count the apples", "Count the pears", "数一数李子", "Count Tom's figs", "Count $(the) `limes`"];
    let mut tickets = Vec::new();
    for request in requests {
        tickets.push(file(&model, &router, request).await?);
    }
    until("the two oldest to be at work", async || {
        Ok(tickets[..2].iter().all(|ticket| harness.worker_file(ticket, RESULT_FILE).is_ok()))
    })
    .await?;
    assert_eq!(harness.cli().ids("running").await?.len(), 2);
    assert_eq!(harness.cli().ids("queued").await?.len(), 3);

    gate.open();
    assert_each_announced_once(&model, &router, &tickets).await?;
    assert_eq!(most_at_once(&model, &tickets)?, 2);
    for (ticket, request) in tickets.iter().zip(requests) {
        assert_eq!(harness.worker_file(ticket, RESULT_FILE)?, format!("{request}\n"));
        let worker = harness.session(&worker_session(ticket));
        until("a finished worker to be unloaded", async || Ok(!worker.is_loaded().await?)).await?;
        assert_eq!(worker.turns().await?.len(), 1);
    }
    Ok(())
}

/// As the model saw it: a worker is busy from its first request until it is told to report `done`.
fn most_at_once(model: &Model, tickets: &[String]) -> Result<usize> {
    let exchanges = model.exchanges();
    let span = |ticket: &String| -> Option<(Instant, Instant)> {
        let mut own = exchanges.iter().filter(|each| each.request.ticket_id() == Some(ticket));
        let start = own.next()?.asked_at;
        let (end, _) = own.filter_map(|each| each.answer.as_ref()).find(|(_, reply)| {
            matches!(reply, Reply::Message { calls, .. } if calls.iter().any(|(_, input)| input["state"] == "done"))
        })?;
        Some((start, *end))
    };
    let spans: Vec<_> = tickets.iter().map(span).collect::<Option<_>>().context("a worker never finished")?;
    let busy_at = |moment| spans.iter().filter(|(start, end)| (*start..=*end).contains(&moment)).count();
    spans.iter().map(|(start, _)| busy_at(*start)).max().context("no workers")
}

#[tokio::test]
async fn fifty_progress_reports_cost_the_router_no_turn() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (ticket, worker) = hire(&model, &router, "Count to fifty").await?;

    for step in 1..=50 {
        let report = json!({ "ticket_id": ticket, "state": "progress", "summary": format!("Counted {step}") });
        assert_eq!(worker.call("superagent_report", report).await?.json()?["ok"], true);
    }
    assert_eq!(router.turns().await?.len(), 1);

    // The latest one rides along with the Router's next tool result.
    file(&model, &router, "Something else").await?;
    let requests = model.requests_from(OPERATOR);
    let progress = requests.last().unwrap().last_result().unwrap().json()?["progress"].take();
    assert_eq!(
        progress,
        json!([{ "ticket_id": ticket, "state": "progress", "summary": "Counted 50", "ref": format!("report:{ticket}/50") }])
    );

    worker.answer(stock::report(&ticket, "done", "Counted them all")).await?;
    assert_eq!(router.hears(&ticket, "done").await?.summary, "Counted them all");
    assert_eq!(router.turns().await?.len(), 3, "two requests and one ending");
    assert_eq!(harness.cli().show(&ticket).await?["reports"].as_array().unwrap().len(), 51);
    Ok(())
}

#[tokio::test]
async fn a_long_chinese_request_reaches_its_worker_whole() -> Result<()> {
    let lines = (1..).map(|n| format!("第{n}条：请把“部署报告”整理好🚀，全家👨‍👩‍👧都在𠮷野家等着。\n"));
    let request: String = lines.flat_map(|line| line.chars().collect::<Vec<_>>()).take(19_999).chain(['🏁']).collect();
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (ticket, worker) = hire(&model, &router, &request).await?;

    let opening = worker.request().await?;
    let size: usize = opening.texts.iter().map(|text| text.chars().count()).sum();
    assert!(size < 5_000, "the brief takes {size} characters");
    let brief = opening.brief().unwrap();
    assert_mentions(&brief["rules"].to_string(), &["superagent_report"]);
    assert_eq!(worker.read(&string(&brief["task_ref"])?).await?, request);
    for message in brief["recent_messages"].as_array().unwrap() {
        assert_eq!(worker.read(&string(&message["read"])?).await?, request);
    }

    // So does a follow-up that is too long to be said at once.
    let follow_up: String = request.chars().rev().take(6_000).collect();
    harness.cli().run(&["ticket", "send", &ticket, &follow_up]).await?;
    let reference = eventually("the follow-up's reference", async || {
        worker.bash("true").await?;
        let said = worker.request().await?.new_texts.concat();
        let mut words = said.split(|letter: char| !letter.is_ascii_alphanumeric() && !":-".contains(letter));
        Ok(words.find(|word| word.starts_with("blob:") || word.starts_with("msg:")).map(str::to_owned))
    })
    .await?;
    assert_eq!(worker.read(&reference).await?, follow_up);
    Ok(())
}

#[tokio::test]
async fn done_is_refused_until_its_evidence_exists() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (ticket, worker) = hire(&model, &router, "Write the report").await?;

    std::fs::write(harness.worker_dir(&ticket).join("../outside.txt"), "not the worker's")?;
    for name in ["报告.txt", "../outside.txt"] {
        let report = json!({ "ticket_id": ticket, "state": "done", "summary": "Written", "evidence": [name] });
        assert_mentions(worker.call("superagent_report", report).await?.refusal()?, &[name]);
    }
    assert_eq!(harness.cli().ids("running").await?, [ticket.as_str()]);

    worker.bash("echo 完成 > 报告.txt").await?;
    worker.answer(stock::done(&ticket, "Written", &["报告.txt"])).await?;
    router.hears(&ticket, "done").await?;
    assert_eq!(router.notices().await?.len(), 1);
    Ok(())
}
