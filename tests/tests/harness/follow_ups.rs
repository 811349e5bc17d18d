//! What the operator says after the first request.

use anyhow::Result;
use concierge_testkit::stock::{self, RESULT_FILE};
use concierge_testkit::{Harness, Reply, until, worker_session};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_follow_up_reaches_a_worker_in_the_middle_of_its_turn() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (ticket, worker) = hire(&model, &router, "Draw a banner in banner.svg").await?;
    let session = harness.session(&worker_session(&ticket));

    // It names the same file, so it joins the Ticket. The worker is thinking, and has not seen it when it says done.
    let follow_up = "Make banner.svg blue";
    assert_eq!(file(&model, &router, follow_up).await?, ticket);
    let early = json!({ "ticket_id": ticket, "state": "done", "summary": "A red banner" });
    worker.call("superagent_report", early).await?.refusal()?;
    until("the worker to read the follow-up", async || {
        worker.bash("true").await?;
        Ok(worker.request().await?.texts.iter().any(|text| text == follow_up))
    })
    .await?;

    worker.answer(stock::report(&ticket, "done", "A blue banner")).await?;
    assert_eq!(router.hears(&ticket, "done").await?.summary, "A blue banner");
    assert_eq!(session.turns().await?.len(), 1);
    let last = model.requests_from(session.id()).pop().unwrap();
    assert_eq!(last.texts.iter().filter(|text| *text == follow_up).count(), 1);
    Ok(())
}

#[tokio::test]
async fn a_request_after_done_starts_from_the_finished_files() -> Result<()> {
    let model = stock_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let first = file(&model, &router, "Draw a banner").await?;
    router.hears(&first, "done").await?;

    let second = file(&model, &router, "Now make it blue").await?;
    router.hears(&second, "done").await?;
    assert_eq!(harness.worker_file(&second, RESULT_FILE)?, "Draw a banner\nNow make it blue\n");
    assert_eq!(harness.worker_file(&first, RESULT_FILE)?, "Draw a banner\n");

    let tools = open_desk(&harness, &model).await?;
    let late = tools.call("superagent_send", json!({ "ticket_id": first, "text": "Make it green" })).await?;
    assert_mentions(late.refusal()?, &["closed-ticket", "continues"]);
    let recalled = tools.call("superagent_read", json!({ "ref": format!("ticket:{second}"), "follow": true })).await?;
    assert_mentions(&recalled.json()?["chain"].to_string(), &[&format!("ticket:{first}")]);
    Ok(())
}

#[tokio::test]
async fn a_blocked_ticket_frees_its_slot_and_waits_for_an_answer() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).config(json!({ "concurrency": 1 })).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (blocked, worker) = hire(&model, &router, "Paint the fence").await?;
    let next = file(&model, &router, "Mow the lawn").await?;

    worker.answer(stock::report(&blocked, "blocked", "Which colour?")).await?;
    assert_eq!(router.hears(&blocked, "blocked").await?.summary, "Which colour?");
    model.puppet(&worker_session(&next)).answer(stock::report(&next, "done", "Mown")).await?;
    router.hears(&next, "done").await?;

    // The slot is free and this Ticket is the oldest, so only its hold lets a younger one go first.
    let (younger, other_worker) = hire(&model, &router, "Rake the leaves").await?;
    let held = harness.cli().show(&blocked).await?["ticket"].take();
    assert_eq!((&held["status"], &held["holds"]), (&json!("queued"), &json!(["answer"])));
    other_worker.answer(stock::report(&younger, "done", "Raked")).await?;

    let tools = open_desk(&harness, &model).await?;
    let sent = tools.call("superagent_send", json!({ "ticket_id": blocked, "text": "Ochre, please" })).await?;
    assert_eq!(sent.json()?["ok"], true);
    tools.answer(Reply::text("Sent.")).await?;
    let resumed = worker.request().await?;
    assert_mentions(&resumed.new_texts.concat(), &["Ochre, please"]);
    assert_eq!(resumed.results[0].input["summary"], "Which colour?", "the same Session goes on");

    // The next answer is typed in the worker's own Session.
    worker.answer(stock::report(&blocked, "blocked", "The gate too?")).await?;
    let session = harness.session(&worker_session(&blocked));
    until("the worker to be unloaded", async || Ok(!session.is_loaded().await?)).await?;
    session.prompt("Only the fence").await?;
    harness.cli().reaches(&blocked, "running").await?;
    assert_mentions(&worker.request().await?.texts.concat(), &["Only the fence"]);
    let is_briefed = async || Ok(worker.request().await?.texts.iter().any(|text| text.contains("The gate too?")));
    until("a brief with the question", async || worker.bash("true").await.and(is_briefed().await)).await?;

    // The third question in a row, and a model that repeats its call.
    worker.answer(stock::report(&blocked, "blocked", "How many coats?")).await?;
    // A Session that the operator has opened stays loaded.
    until("its turn to end", async || Ok(session.turns().await?.iter().all(|turn| turn.end.is_some()))).await?;
    assert_eq!(harness.cli().show(&blocked).await?["ticket"]["status"], "queued");
    harness.session(DESK).prompt("Two.").await?;
    for text in ["Two coats", "Two coats", "Thin ones"] {
        tools.answer(Reply::SameCall("superagent_send".into(), json!({ "ticket_id": blocked, "text": text }))).await?;
    }
    tools.request().await?;
    let messages = harness.cli().show(&blocked).await?["messages"].take();
    let texts: Vec<_> = messages.as_array().unwrap().iter().map(|message| &message["text"]).collect();
    assert_eq!(texts, ["Paint the fence", "Ochre, please", "Only the fence", "Two coats", "Thin ones"]);
    until("the worker to read them", async || {
        worker.bash("true").await?;
        Ok(worker.request().await?.texts.iter().any(|text| text.contains("Thin ones")))
    })
    .await?;
    worker.answer(stock::report(&blocked, "done", "Painted ochre")).await?;
    router.hears(&blocked, "done").await?;

    let pruned = harness.cli().run(&["gc", "--older-than", "0", "--yes"]).await?;
    assert!(pruned["rows"]["logRows"].as_u64() > Some(0), "{pruned}");
    assert_eq!(harness.cli().show(&blocked).await?["log"], json!([]));
    Ok(())
}
