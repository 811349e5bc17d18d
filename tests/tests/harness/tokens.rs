//! What the models are sent is short, and each request begins as the one before it did.

use std::sync::Arc;

use anyhow::{Context, Result};
use concierge_testkit::sizes::{self, Comparison};
use concierge_testkit::{Harness, Model, Reply, Request, stock, until, worker_session};
use serde_json::{Value, json};

use crate::support::*;

const SLOW: &str = "Look into the slow query that the dashboard makes each morning, number";
/// Words of the parts of the prompt, and of the parameters, that only a chat with a person needs.
const CHAT_ONLY: [&str; 5] = ["final response", "GUI", "Approval policy", "prefixed with @", "sandbox_permissions"];

#[tokio::test]
async fn requests_are_short_and_keep_their_prefix() -> Result<()> {
    let model = Model::start(async |request| {
        let is_slow = request.brief().is_some_and(|brief| brief["task"].to_string().contains(SLOW));
        if is_slow || request.is_from(DESK) { Reply::Hold } else { stock::reply(&request) }
    })
    .await?;
    let mut harness = Harness::scripted(&model).config(json!({"routerBatchMs": 0, "concurrency": 1})).start().await?;
    let router = harness.create_router(OPERATOR).await?;

    let (sizes, tickets) = sizes::measure(&model, &router).await?;
    eprintln!("{sizes:?}");
    for Comparison { what, size, baseline, target } in sizes.compared() {
        assert!(size <= baseline * target, "{what} has {size} characters, over {target} times {baseline}");
    }

    let first = model.requests_from(&worker_session(&tickets[0]));
    assert_mentions(&first[0].tools.join(" "), &["bash", "read_image", "edit", "subagent", "superagent_report"]);
    let sent = first[0].body.to_string();
    let tools = ["schedule_create", "_goal", "workflow", "exit_plan_mode", "ask_user_question"];
    for words in tools.iter().chain(&CHAT_ONLY) {
        assert!(!sent.contains(words), "a worker is sent {words:?} in {sent}");
    }
    assert_mentions(&first[0].system, &["Nobody reads your chat", "superagent_report"]);
    let [progress, step] = &first[1].new_results[..] else { panic!("{:?}", first[1].new_results) };
    assert!(progress.json()?["ticket"]["id"] == tickets[0] && !step.is_error, "{progress:?} {step:?}");
    assert!(progress.text.chars().count() <= 200, "{}", progress.text);

    // Other Sessions keep all of it.
    let ordinary = open_desk(&harness, &model).await?.request().await?;
    assert_mentions(&ordinary.body.to_string(), &["schedule_create", "create_goal"]);
    assert_mentions(&ordinary.body.to_string(), &CHAT_ONLY);

    // An ask stays short however much is open.
    let (slow, worker) = hire(&model, &router, &format!("{SLOW} 0")).await?;
    for number in 1..6 {
        file(&model, &router, &format!("{SLOW} {number}")).await?;
    }
    for answer in &model.requests_from(OPERATOR).pop().context("no request")?.results {
        assert!(answer.text.chars().count() <= 700 && !answer.text.contains("sqlite"), "{}", answer.text);
    }
    let schedule = json!({"title": "Again", "prompt": "Look again", "after_seconds": 60});
    assert_mentions(worker.call("schedule_create", schedule).await?.refusal()?, &["unknown tool"]);

    harness.kill().await?;
    harness.start().await?;
    until("the worker to resume", async || Ok(worker.request().await?.brief().unwrap()["resumed"] == true)).await?;
    file(&model, &router, "One more").await?;
    assert_each_extends_the_last(&model.requests_from(OPERATOR));
    for ticket in tickets.iter().chain([&slow]) {
        let requests = model.requests_from(&worker_session(ticket));
        assert_each_extends_the_last(&requests);
        assert_eq!(opening(&requests[0]), opening(&first[0]), "all workers begin alike");
    }
    Ok(())
}

fn opening(request: &Request) -> String {
    format!("{}{}", request.body["system"], request.body["tools"])
}

/// What is added after a turn that got no answer joins the last message, so this compares blocks.
#[track_caller]
fn assert_each_extends_the_last(requests: &[Arc<Request>]) {
    let blocks = |request: &Request| -> Vec<Value> {
        let messages = request.body["messages"].as_array().into_iter().flatten();
        messages.filter_map(|message| message["content"].as_array()).flatten().cloned().collect()
    };
    assert!(requests.len() > 1);
    for pair in requests.windows(2) {
        let (earlier, later) = (blocks(&pair[0]), blocks(&pair[1]));
        assert_eq!(opening(&pair[0]), opening(&pair[1]));
        assert!(!earlier.is_empty());
        assert_eq!(earlier, later[..earlier.len()]);
    }
}
