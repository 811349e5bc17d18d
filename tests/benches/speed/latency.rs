//! From an ask to the worker's first model request, and from its report to the Router's. Both ends are timed at the model.

use std::time::Instant;

use anyhow::{Context, Result};
use concierge_testkit::{Exchange, Harness, Model, Reply, Request, eventually, stock, worker_session};
use serde_json::{Value, json};

use crate::figures::{Samples, Target, plain, ratio};
use crate::rig;

const WARM_UP: usize = 10;
const ROUNDS: usize = 60;
/// The Harness's own estimate.
const BYTES_PER_TOKEN: f64 = 4.0;

pub async fn measure() -> Result<()> {
    let script = async |request: std::sync::Arc<Request>| match request.session.as_deref().unwrap_or_default() {
        _ if request.ticket_id().is_some() => Reply::Hold,
        session if session.starts_with("bare") => Reply::text("Hello."),
        _ => stock::router(&request),
    };
    let (model, folder, bare_folder) = (Model::start(script).await?, rig::folder()?, rig::folder()?);
    let harness = rig::harness(&model, folder.path(), json!({"routerBatchMs": 0})).await?;
    let bare = rig::harness(&model, bare_folder.path(), json!({})).await?;
    bare.set_enabled(false).await?;

    let [mut baseline, mut asks, mut reports] = [(); 3].map(|()| Samples::default());
    let mut turns = 0;
    for round in 0..WARM_UP + ROUNDS {
        let (session, start) = (format!("bare-{round}"), Instant::now());
        rig::baseline(&bare, &format!("session/{session}")).await?;
        baseline.0.push(nth(&model, &session, 0).await?.asked_at - start);
        bare.session(&session).converse("Thanks.").await?;
        turns += one_ticket(&harness, &model, &format!("router-{round}"), &mut asks, &mut reports).await?;
    }
    [&mut baseline, &mut asks, &mut reports].into_iter().for_each(|samples| drop(samples.0.drain(..WARM_UP)));
    for (what, samples, most) in [
        ("Ask to the worker's first model request", &asks, None),
        ("Report to the Router's model request", &reports, Some(1.25)),
    ] {
        for percent in [50, 95] {
            ratio(
                &format!("{what} (p{percent})"),
                samples.percentile(percent),
                baseline.percentile(percent),
                "ms",
                most.map_or(Target::None, Target::AtMost),
            );
        }
    }
    plain("Router turns per Ticket", turns as f64 / (WARM_UP + ROUNDS) as f64, "", Some(2.0));
    added_tokens(&model)
}

/// Returns how many turns the Router took.
async fn one_ticket(
    harness: &Harness,
    model: &Model,
    id: &str,
    asks: &mut Samples,
    reports: &mut Samples,
) -> Result<usize> {
    let answered_at = |exchange: Exchange| exchange.answer.map(|(at, _)| at).context("it has no answer");
    let router = harness.create_router(id).await?;
    router.prompt(rig::REQUEST).await?;
    let result = nth(model, id, 1).await?.request.last_result().context("the Router did not ask")?.json()?;
    let ticket = result["ticket_id"].as_str().context("no Ticket")?;
    let worker = worker_session(ticket);
    asks.0.push(nth(model, &worker, 0).await?.asked_at - answered_at(nth(model, id, 0).await?)?);

    eventually("the Router's turn to end", async || Ok(router.turns().await?.pop().and_then(|turn| turn.end))).await?;
    model.puppet(&worker).answer(stock::done(ticket, "Done.", &[])).await?;
    reports.0.push(nth(model, id, 2).await?.asked_at - answered_at(nth(model, &worker, 0).await?)?);
    router.hears(ticket, "done").await?;
    Ok(router.turns().await?.len())
}

async fn nth(model: &Model, session: &str, index: usize) -> Result<Exchange> {
    let find = async || Ok(model.exchanges().into_iter().filter(|each| each.request.is_from(session)).nth(index));
    eventually("a model request", find).await
}

fn added_tokens(model: &Model) -> Result<()> {
    let requests: Vec<_> = model.exchanges().into_iter().map(|each| each.request).collect();
    let ours = |tool: &&Value| tool["name"].as_str().is_some_and(|name| name.starts_with("superagent_"));
    let schemas = |request: &Request| -> usize {
        request.body["tools"].as_array().into_iter().flatten().filter(ours).map(|tool| tool.to_string().len()).sum()
    };
    let router = requests.iter().find(|request| request.is_from("router-0")).context("no Router")?;
    let worker = requests.iter().find(|request| request.ticket_id().is_some()).context("no worker")?;
    for (what, bytes) in [
        ("a Router's request: its prompt and our tools", router.system.len() + schemas(router)),
        ("a worker's request: its brief and our tools", worker.texts.concat().len() + schemas(worker)),
        ("any other Session's request: our tools", schemas(router)),
    ] {
        plain(&format!("Tokens added to {what}"), (bytes as f64 / BYTES_PER_TOKEN).round(), "", None);
    }
    Ok(())
}
