//! Workers that fall silent, are cancelled, or are stopped by the operator.

use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use concierge_testkit::{Event, Harness, Model, Reply, Session, eventually, stock, until, worker_session};
use serde_json::json;

use super::{held, messages};
use crate::support::*;

const PROMPTLY_MS: u64 = 2000;

async fn first_turn_end(session: &Session) -> Result<Event> {
    eventually(&format!("a turn of {} to end", session.id()), async || {
        Ok(session.events().await?.into_iter().find(|event| event.kind == "turn/end"))
    })
    .await
}

fn now_ms() -> Result<u64> {
    Ok(SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis().try_into()?)
}

fn is_running(command: &str) -> Result<bool> {
    Ok(Command::new("pgrep").args(["-xf", command]).output()?.status.success())
}

#[track_caller]
fn assert_prompt(what: &str, from: u64, to: u64) {
    eprintln!("{what} took {} ms", to - from);
    assert!(to - from <= PROMPTLY_MS, "{what} took {} ms", to - from);
}

#[tokio::test]
async fn a_silent_worker_is_nudged_then_fails_and_can_be_reopened() -> Result<()> {
    let model = Model::start(async |request| match request.brief() {
        Some(brief) if brief.to_string().contains("Reopened Ticket") => stock::worker(&request),
        Some(_) if request.results.is_empty() => Reply::bash("echo draft > draft.txt"),
        Some(_) => Reply::text("That is all."),
        None if request.is_from(DESK) => Reply::Hold,
        None => stock::router(&request),
    })
    .await?;
    let harness = Harness::scripted(&model).config(json!({ "watchdogIntervalMs": 1000 })).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let ticket = file(&model, &router, "Write a draft").await?;
    let session = harness.session(&worker_session(&ticket));

    let failure = router.hears(&ticket, "failed").await?;
    assert_mentions(&failure.summary, &["watchdog", "was requested", "no report arrived"]);
    let nudges = messages(&session, "without a closing report").await?;
    let demands = messages(&session, "The watchdog sees no progress").await?;
    assert_eq!((nudges.len(), demands.len()), (1, 1), "silence must not be a paid loop");
    assert_prompt("the nudge", first_turn_end(&session).await?.time, nudges[0].time);
    let failed = harness.cli().reaches(&ticket, "failed").await?;
    assert!(failed["endedAt"].as_u64().unwrap() >= failed["nudgedAt"].as_u64().unwrap() + 1000, "no grace: {failed}");

    let tools = open_desk(&harness, &model).await?;
    let reopen = json!({ "ticket_id": ticket, "leads": ["The draft may be complete"] });
    let reopened = string(&tools.call("superagent_reopen", reopen.clone()).await?.json()?["ticket_id"])?;
    assert_eq!(tools.call("superagent_reopen", reopen).await?.json()?["ticket_id"], reopened);
    router.hears(&reopened, "done").await?;

    let handover = string(&model.requests_from(&worker_session(&reopened))[0].brief().unwrap()["task"])?;
    let (facts, leads) = handover.split_once("Unverified leads").unwrap();
    assert_mentions(facts, &["Write a draft", "draft.txt"]);
    assert_mentions(leads, &["The draft may be complete"]);
    assert!(!facts.contains("may be complete") && !leads.contains("draft.txt"), "{handover}");
    let heard: Vec<_> = router.notices().await?.into_iter().map(|notice| notice.state).collect();
    assert_eq!(heard, ["failed", "done"]);
    Ok(())
}

#[tokio::test]
async fn cancel_stops_a_command_and_a_subagent_and_frees_the_slot() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).config(json!({ "concurrency": 1 })).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (ticket, worker) = hire(&model, &router, "Paint the fence").await?;
    let next = file(&model, &router, "Mow the lawn").await?;

    worker.call("subagent", json!({ "description": "Assist", "prompt": "Help with the fence" })).await?;
    let subagent = eventually("the worker's subagent", async || {
        let sessions = harness.api().sessions().await?;
        let child = sessions.iter().find(|session| session["parentSessionId"] == worker_session(&ticket));
        child.map(|child| string(&child["sessionId"])).transpose()
    })
    .await?;
    // The fraction tells these processes from any other test's.
    let [own, delegated] = [200, 201].map(|seconds| format!("sleep {seconds}.{}", std::process::id()));
    model.puppet(&subagent).answer(Reply::bash(&delegated)).await?;
    worker.answer(Reply::bash(&own)).await?;
    until("both commands to run", async || Ok(is_running(&own)? && is_running(&delegated)?)).await?;

    let asked_at = now_ms()?;
    harness.cli().run(&["ticket", "cancel", &ticket, "--reason", "Wrong fence"]).await?;
    until("both commands to end", async || Ok(!is_running(&own)? && !is_running(&delegated)?)).await?;
    assert_prompt("ending both commands", asked_at, now_ms()?);
    assert_prompt("ending the turn", asked_at, first_turn_end(&harness.session(&worker_session(&ticket))).await?.time);

    assert_eq!(router.hears(&ticket, "cancelled").await?.summary, "Wrong fence");
    model.puppet(&worker_session(&next)).answer(stock::report(&next, "done", "Mown")).await?;
    router.hears(&next, "done").await?;
    let calls = [worker_session(&ticket), subagent].map(|session| model.requests_from(&session).len());
    assert_eq!(calls, [2, 1], "neither calls the model again");
    Ok(())
}

#[tokio::test]
async fn the_stop_button_pauses_a_ticket_until_it_is_resumed() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).config(json!({ "concurrency": 1 })).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (ticket, worker) = hire(&model, &router, "Paint the fence").await?;
    let session = harness.session(&worker_session(&ticket));
    worker.bash("echo primed").await?;

    session.cancel().await?;
    assert_eq!(held(&harness.cli(), &ticket, "paused").await?["status"], "queued");
    let (younger, other_worker) = hire(&model, &router, "Mow the lawn").await?;
    other_worker.answer(stock::report(&younger, "done", "Mown")).await?;
    router.hears(&younger, "done").await?;
    assert_eq!(model.requests_from(session.id()).len(), 2, "a paused Ticket spends nothing");

    harness.cli().run(&["resume"]).await?;
    assert_mentions(&worker.request().await?.results[0].text, &["primed"]);
    worker.answer(stock::report(&ticket, "done", "Painted")).await?;
    router.hears(&ticket, "done").await?;
    Ok(())
}
