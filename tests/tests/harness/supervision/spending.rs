//! A provider that takes no calls, and a worker that passes its budget.

use anyhow::Result;
use concierge_testkit::{Gate, Harness, Model, Reply, Usage, stock, until, worker_session};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{held, messages};
use crate::support::*;

const MANY_JOBS: &str = "Do twenty jobs";

/// The Router files twenty Tickets, and each worker is done once past `gate`. While there is a refusal, all get that.
async fn unreliable_model(gate: Gate, refusal: watch::Receiver<Option<Reply>>) -> Result<Model> {
    Model::start(move |request| {
        let (gate, refusal) = (gate.clone(), refusal.clone());
        async move {
            if request.ticket_id().is_some() {
                gate.pass().await;
            }
            let ask = |job| ("superagent_ask", json!({ "text": format!("Do job {job}") }));
            refusal.borrow().clone().unwrap_or_else(|| match request.ticket_id() {
                Some(ticket) => stock::report(ticket, "done", "Finished"),
                None if request.session.is_none() => Reply::text("Yes"),
                None if request.new_texts == [MANY_JOBS] => Reply::calls((1..=20).map(ask)),
                None => stock::router(&request),
            })
        }
    })
    .await
}

#[tokio::test]
async fn an_outage_with_a_restart_in_it_fails_no_ticket() -> Result<()> {
    let (gate, (refuse, refusal)) = (Gate::default(), watch::channel(None));
    let model = unreliable_model(gate.clone(), refusal).await?;
    let worker_calls = || model.exchanges().iter().filter(|each| each.request.ticket_id().is_some()).count();
    let trials = || model.exchanges().iter().filter(|each| each.request.session.is_none()).count();
    let mut harness = Harness::scripted(&model).config(json!({ "concurrency": 3 })).start().await?;
    let (cli, router) = (harness.cli(), harness.create_router(OPERATOR).await?);
    router.converse(MANY_JOBS).await?;
    until("three workers to call the model", async || Ok(worker_calls() == 3)).await?;

    refuse.send_replace(Some(Reply::Error { status: 402, retry_after_s: None }));
    gate.open();
    until("all twenty to be held", async || {
        Ok(cli.tickets().await?.iter().filter(|ticket| ticket["holds"] == json!(["provider"])).count() == 20)
    })
    .await?;
    refuse.send_replace(Some(Reply::Error { status: 429, retry_after_s: Some(1) }));
    until("the turn that saw the notice to fail", async || {
        Ok(router.turns().await?.iter().any(|turn| turn.end.as_deref() == Some("error")))
    })
    .await?;
    assert_eq!(router.converse("Do a late job").await?.end.as_deref(), Some("error"));

    harness.kill().await?;
    let before_restart = trials();
    harness.start().await?;
    until("two trials after the restart", async || Ok(trials() >= before_restart + 2)).await?;
    assert_eq!(worker_calls(), 3, "no worker starts during the outage");
    assert_eq!(cli.ids("queued").await?.len(), 20);

    refuse.send_replace(None);
    until("the twenty and the late job to be announced", async || Ok(router.notices().await?.len() >= 21)).await?;
    let mut heard: Vec<_> = router.notices().await?.into_iter().map(|notice| notice.ticket_id).collect();
    heard.sort();
    assert_eq!(heard, cli.ids("done").await?);
    assert!(cli.tickets().await?.iter().any(|ticket| ticket["intent"] == "Do a late job"));
    assert_eq!(messages(&router, "provider_hold").await?.len(), 1);
    Ok(())
}

/// The Harness leaves such a request in the inbox, where it starts no turn.
#[tokio::test]
async fn a_request_typed_during_a_failing_turn_is_filed_after_the_outage() -> Result<()> {
    let trial = Gate::default();
    let provider = trial.clone();
    let model = Model::start(move |request| {
        let provider = provider.clone();
        async move {
            if request.session.is_none() {
                provider.pass().await;
                return Reply::text("Yes");
            }
            let hears_of_outage = request.new_texts.last().is_some_and(|text| text.contains("provider_hold"));
            if request.ticket_id().is_some() || hears_of_outage { Reply::Hold } else { stock::router(&request) }
        }
    })
    .await?;
    let harness = Harness::scripted(&model).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (_, worker) = hire(&model, &router, "Paint the fence").await?;
    let refusal = Reply::Error { status: 429, retry_after_s: Some(1) };

    worker.answer(refusal.clone()).await?;
    model.puppet(OPERATOR).request().await?;
    router.prompt("Mow the lawn").await?;
    model.puppet(OPERATOR).answer(refusal).await?;
    trial.open();
    until("the request to be filed", async || {
        Ok(harness.cli().tickets().await?.iter().any(|ticket| ticket["intent"] == "Mow the lawn"))
    })
    .await
}

fn counted(ticket: &Value) -> u64 {
    ["input", "output"].iter().filter_map(|kind| ticket["tokens"][kind].as_u64()).sum()
}

#[tokio::test]
async fn a_busy_worker_is_warned_once_and_held_at_its_budget() -> Result<()> {
    let model = Model::start(async |request| {
        let busywork = Reply::bash(&format!("echo step {}", request.results.len()));
        let usage = Usage { input: 150, output: 50, cache_read: 5000 };
        if request.ticket_id().is_some() { busywork.with_usage(usage) } else { stock::router(&request) }
    })
    .await?;
    let mut harness = Harness::scripted(&model).config(json!({ "ticketTokenBudget": 2000 })).start().await?;
    let (cli, router) = (harness.cli(), harness.create_router(OPERATOR).await?);
    let ticket = file(&model, &router, "Count for ever").await?;
    let calls = |ticket: &str| model.requests_from(&worker_session(ticket)).len();

    assert_eq!(counted(&held(&cli, &ticket, "budget").await?), 2000);
    let last = model.requests_from(&worker_session(&ticket)).pop().unwrap();
    assert_eq!(last.texts.iter().filter(|text| text.starts_with("Budget warning")).count(), 1);
    until("the question", async || Ok(!messages(&router, "budget_hold").await?.is_empty())).await?;

    harness.stop().await?;
    harness.start().await?;
    router.converse("Count something else").await?;
    assert_eq!((counted(&held(&cli, &ticket, "budget").await?), calls(&ticket)), (2000, 10));
    let questions = messages(&router, "budget_hold").await?;
    assert_eq!(questions.iter().filter(|question| question.data.to_string().contains(&ticket)).count(), 1);

    cli.run(&["ticket", "cancel", &ticket]).await?;
    let reopened = string(&cli.run(&["ticket", "reopen", &ticket]).await?["ticket_id"])?;
    assert_eq!((counted(&held(&cli, &reopened, "budget").await?), calls(&reopened)), (2000, 0));

    cli.run(&["resume", &reopened]).await?;
    assert_eq!((counted(&held(&cli, &reopened, "budget").await?), calls(&reopened)), (4000, 10));
    Ok(())
}

#[tokio::test]
async fn no_session_of_ours_loops_for_ever_and_the_operator_can_still_lift_a_hold() -> Result<()> {
    const LOOP: &str = "Go round";
    let model = Model::start(async |request| {
        let usage = Usage { input: 100, output: 0, cache_read: 0 };
        let resumed = request.new_texts.iter().find_map(|text| text.strip_prefix("Resume "));
        let is_looping = request.texts.iter().rev().find(|text| *text == LOOP || text.starts_with("Resume "));
        match resumed {
            Some(id) => Reply::calls([("superagent_control", json!({"action": "resume", "ticket_id": id}))]),
            // The bound lets a failing test end.
            None if is_looping.is_some_and(|text| text == LOOP) && request.results.len() < 40 => {
                Reply::calls([("superagent_read", json!({"ref": format!("ticket:t-{}", request.results.len())}))])
            }
            None if request.is_from(OPERATOR) || request.is_from(DESK) => Reply::text("Yes"),
            None => stock::reply(&request),
        }
        .with_usage(usage)
    })
    .await?;
    let harness = Harness::scripted(&model).config(json!({ "dailyTokenBudget": 1500 })).start().await?;
    let (cli, router) = (harness.cli(), harness.create_router(OPERATOR).await?);
    let calls = |session: &str| model.requests_from(session).len();

    let closed = cli.add("Paint the fence").await?;
    cli.reaches(&closed, "done").await?;
    let session = harness.session(&worker_session(&closed));
    until("the worker to be unloaded", async || Ok(!session.is_loaded().await?)).await?;
    let (before, turns) = (calls(session.id()), session.turns().await?.len());
    session.prompt(LOOP).await?;
    until("its turn to end", async || Ok(session.turns().await?.get(turns).is_some_and(|it| it.end.is_some()))).await?;
    assert_eq!(calls(session.id()), before, "a closed Ticket's Session calls no model");
    let ending = session.events().await?.into_iter().rfind(|event| event.kind == "turn/end").unwrap();
    assert_mentions(&ending.data.to_string(), &[&format!("Ticket {closed} is done"), "--continues"]);

    harness.create_session(DESK, "standard").await?.converse("Hello").await?;
    router.prompt(LOOP).await?;
    until("its turn to end", async || Ok(router.turns().await?.first().is_some_and(|it| it.end.is_some()))).await?;
    assert!((10..=15).contains(&calls(OPERATOR)), "the Router made {} calls", calls(OPERATOR));
    let ours = || [OPERATOR, concierge_testkit::ROUTER, session.id()].map(calls).iter().sum::<usize>();
    until("each call but the desk's to be counted", async || {
        Ok(cli.run(&["status"]).await?["tokensToday"]["input"] == ours() * 100)
    })
    .await?;

    let next = cli.add("Mow the lawn").await?;
    held(&cli, &next, "budget").await?;
    router.prompt(&format!("Resume {next}")).await?;
    cli.reaches(&next, "done").await.map(drop)
}
