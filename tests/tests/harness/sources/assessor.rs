//! Unaddressed messages go to the Harness's model, and `notifyUrl` hears of those that it cannot judge.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use concierge_testkit::{Gate, Harness, Model, Puppet, Reply, stock};
use serde_json::json;

use super::*;
use crate::support::*;

/// It answers with the verdict that a message names. All but the first answer to `garbled`, and the one to `slow`,
/// wait at their gates.
async fn model(garbled: &Gate, slow: &Gate) -> Result<Model> {
    let (gates, has_garbled) = ([garbled.clone(), slow.clone()], Arc::new(AtomicBool::new(false)));
    Model::start(move |request| {
        let ([garbled, slow], has_garbled) = (gates.clone(), has_garbled.clone());
        async move {
            if request.is_from(DESK) {
                return Reply::Hold;
            }
            let context = request.texts.first().and_then(|text| serde_json::from_str::<Value>(text).ok());
            let Some(text) = context.as_ref().and_then(|context| context["text"].as_str()) else {
                return stock::reply(&request);
            };
            if text.contains("garbled") {
                if has_garbled.swap(true, Ordering::SeqCst) {
                    garbled.pass().await;
                }
                return Reply::text("Well, I might accept that, or not.");
            }
            if text.contains("slow") {
                slow.pass().await;
            }
            let verdict = ["accept", "ignore", "need_context"].into_iter().find(|verdict| text.contains(verdict));
            Reply::text(format!("```json\n{}\n```", json!({"verdict": verdict, "reason": "as it says"})))
        }
    })
    .await
}

async fn say(harness: &Harness, sender: &str, text: &str) -> Result<()> {
    let (status, body) =
        post(harness, "ops", &with(mention(text, text), json!({"mentions": null, "sender": sender}))).await?;
    assert_eq!((status, &body["ticket_ids"]), (202, &json!([])));
    Ok(())
}

/// Waits until the decision on that message has a reason.
async fn decision(tools: &Puppet, text: &str) -> Result<Value> {
    eventually(&format!("a decision on {text}"), async || {
        let survey = tools.call("superagent_sources", json!({})).await?.json()?;
        let mut decisions = survey["decisions"].as_array().into_iter().flatten();
        let found = decisions.find(|each| each["trigger"] == format!("webhook:wh-ops:{text}"));
        Ok(found.filter(|decision| decision["reason"].is_string()).cloned())
    })
    .await
}

fn assessments(model: &Model, text: &str) -> Vec<Arc<concierge_testkit::Request>> {
    let requests = model.exchanges().into_iter().map(|exchange| exchange.request);
    requests.filter(|request| request.session.is_none() && request.texts.concat().contains(text)).collect()
}

#[tokio::test]
async fn each_verdict_has_its_effect_and_the_gate_has_the_last_word() -> Result<()> {
    let (garbled, slow) = (Gate::default(), Gate::default());
    let (model, receiver, pager) = (model(&garbled, &slow).await?, Receiver::start().await, Receiver::start().await);
    let notify_url = format!("{}/path-that-is-secret", pager.server.uri());
    let config = json!({"deferBaseMs": 1000, "notifyUrl": notify_url});
    let mut harness = Harness::scripted(&model).config(config).start().await?;
    let tools = open_desk(&harness, &model).await?;
    add(&harness, "ops", &receiver.url(), &["--allow", "carol"]).await?;
    scenario(each_verdict_has_its_effect(&harness, &model, &tools, &receiver)).await?;
    scenario(the_gate_has_the_last_word(&harness, &model, &tools, &receiver, &slow)).await?;
    scenario(unusable_answers_raise_an_alert_across_a_kill(&mut harness, &tools, &pager, &garbled)).await?;
    assert_eq!(assessments(&model, "wh-ops:ignore").len(), 1);
    let stored = ["concierge.sqlite", "concierge.sqlite-wal"].map(|name| fs::read(harness.state_dir().join(name)));
    for bytes in stored.into_iter().chain([Ok(harness.engine_log().into())]) {
        assert!(!String::from_utf8_lossy(&bytes?).contains("path-that-is-secret"));
    }
    Ok(())
}

async fn each_verdict_has_its_effect(
    harness: &Harness,
    model: &Model,
    tools: &Puppet,
    receiver: &Receiver,
) -> Result<()> {
    let cli = harness.cli();
    let policy = saved(harness, "policy.md", "Accept work on keys.\n忽略闲聊。")?;
    assert_eq!(cli.run(&["policy", "set", &policy]).await?["revision"], 1);
    assert_eq!(cli.run(&["policy", "show"]).await?["text"], "Accept work on keys.\n忽略闲聊。");

    for verdict in ["ignore", "need_context", "accept"] {
        say(harness, "alice", verdict).await?;
        let decided = decision(tools, verdict).await?;
        assert_eq!((&decided["verdict"], &decided["policy_revision"]), (&json!(verdict), &json!(1)));
    }
    let asked = assessments(model, "need_context").remove(0);
    assert_mentions(&asked.system, &["Accept work on keys.\n忽略闲聊。\n"]);
    assert_eq!(asked.tools, [""; 0]);
    let replies = receiver.gets(2).await?;
    assert_mentions(&replies[0].to_string(), &["Would you like me to work on this?", r#""thread":"need_context""#]);
    assert_mentions(&replies[1].to_string(), &["Wrote result.md", r#""thread":"accept""#]);
    let answer = with(mention("yes", "Yes, the staging key"), json!({"mentions": null, "thread": "need_context"}));
    cli.reaches(&request(harness, "ops", &answer).await?, "done").await?;
    Ok(())
}

async fn the_gate_has_the_last_word(
    harness: &Harness,
    model: &Model,
    tools: &Puppet,
    receiver: &Receiver,
    slow: &Gate,
) -> Result<()> {
    say(harness, "carol", "slow-accept").await?;
    until("the model to be asked", async || Ok(!assessments(model, "slow-accept").is_empty())).await?;
    add(harness, "ops", &receiver.url(), &["--replace"]).await?;
    slow.open();
    assert_eq!(decision(tools, "slow-accept").await?["reason"], "gate refused: sender_not_allowlisted");
    Ok(())
}

async fn unusable_answers_raise_an_alert_across_a_kill(
    harness: &mut Harness,
    tools: &Puppet,
    pager: &Receiver,
    garbled: &Gate,
) -> Result<()> {
    let cli = harness.cli();
    say(harness, "alice", "garbled").await?;
    let deferred = decision(tools, "garbled").await?;
    assert_mentions(&deferred.to_string(), &["pending", "answered unusably"]);
    harness.kill().await?;
    garbled.open();
    harness.start().await?;
    let page = pager.gets(1).await?.remove(0);
    assert_eq!([&page["kind"], &page["why"]], ["alert", "unassessed"]);
    assert_eq!(alerts(harness).await?, ["unassessed"]);
    harness.session(DESK).prompt("Go on.").await?;
    assert_mentions(&decision(tools, "garbled").await?.to_string(), &["ignore", "deferred 3 times"]);
    cli.run(&["dismiss", &string(&page["id"])?]).await?;

    assert_eq!((alerts(harness).await?.len(), cli.tickets().await?.len(), pager.requests().await.len()), (0, 2, 1));
    Ok(())
}
