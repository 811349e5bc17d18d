//! Steps and checks that several topics share.

use anyhow::{Context, Result};
use concierge_testkit::{Browser, Gate, Harness, Model, Puppet, Reply, Session, chromium, stock, worker_session};
use serde_json::{Value, json};

pub use crate::scenario::scenario;

/// The operator's Router Session, which the stock script plays.
pub const OPERATOR: &str = "operator";

/// An ordinary Session, in which a test makes tool calls of its own.
pub const DESK: &str = "desk";

/// The stock script plays the Routers, and the test plays the workers and every other Session.
pub async fn puppet_workers() -> Result<Model> {
    Model::start(async |request| {
        let is_router = request.is_from(OPERATOR) || request.is_from(concierge_testkit::ROUTER);
        if is_router { stock::router(&request) } else { Reply::Hold }
    })
    .await
}

/// The stock script, but for the desk. Workers stop at `gate` after their shell command, in the middle of a turn.
pub async fn gated_workers(gate: &Gate) -> Result<Model> {
    let gate = gate.clone();
    Model::start(move |request| {
        let gate = gate.clone();
        async move {
            if request.ticket_id().is_some() && request.results.iter().any(|result| result.tool == "bash") {
                gate.pass().await;
            }
            if request.is_from(DESK) { Reply::Hold } else { stock::reply(&request) }
        }
    })
    .await
}

/// The stock script, but for the desk.
pub async fn stock_workers() -> Result<Model> {
    let gate = Gate::default();
    gate.open();
    gated_workers(&gate).await
}

/// Starts a turn at the desk, which the test then plays.
pub async fn open_desk(harness: &Harness, model: &Model) -> Result<Puppet> {
    harness.create_session(DESK, "standard").await?.prompt("Begin.").await?;
    Ok(model.puppet(DESK))
}

/// Types a request to a Router, and returns the id of the Ticket that its ask gave.
pub async fn file(model: &Model, router: &Session, text: &str) -> Result<String> {
    router.converse(text).await?;
    let requests = model.requests_from(router.id());
    let ask = requests.last().and_then(|request| request.results.iter().rfind(|result| result.input["text"] == text));
    string(&ask.context("the Router did not ask")?.json()?["ticket_id"])
}

/// Files a request and takes over its worker.
pub async fn hire(model: &Model, router: &Session, text: &str) -> Result<(String, Puppet)> {
    let ticket = file(model, router, text).await?;
    let worker = model.puppet(&worker_session(&ticket));
    worker.request().await?;
    Ok((ticket, worker))
}

/// Checks that the Router heard `done` once for each Ticket, and nothing else. It needs stock workers.
pub async fn assert_each_announced_once(model: &Model, router: &Session, tickets: &[String]) -> Result<()> {
    for ticket in tickets {
        router.hears(ticket, "done").await?;
    }
    // Notices arrive in order, so any repeat is in by the time that one more Ticket has been announced.
    let last = file(model, router, "One last job").await?;
    router.hears(&last, "done").await?;

    let mut heard: Vec<_> = router.notices().await?.into_iter().map(|each| (each.ticket_id, each.state)).collect();
    let mut expected: Vec<_> = tickets.iter().chain([&last]).map(|id| (id.clone(), "done".to_owned())).collect();
    heard.sort();
    expected.sort();
    assert_eq!(heard, expected);
    Ok(())
}

/// Checks the panel's list of all Tickets, if there is a Chromium. `cargo xtask test` says when there is none.
pub async fn assert_panel_shows(harness: &Harness, photograph: &str, texts: &[&str]) -> Result<()> {
    if chromium().is_some() {
        let mut browser = Browser::start()?;
        browser.step("open", json!({"url": harness.api().login_url()?.as_str(), "language": "en"})).await?;
        browser.step("choose", json!("All")).await?;
        browser.step("sees", json!({"texts": texts, "photograph": photograph})).await?;
    }
    Ok(())
}

pub fn string(value: &Value) -> Result<String> {
    value.as_str().map(str::to_owned).with_context(|| format!("{value} is not a string"))
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "expected {word:?} in: {text}");
    }
}
