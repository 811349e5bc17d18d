//! A Source is added to a running Harness, is used, and is shut. The checks of `door` share its boot.

use std::time::Duration;

use anyhow::Result;
use concierge_testkit::{Harness, Model, Puppet, ROUTER, eventually_within, stock, worker_session};
use serde_json::{Value, json};
use tokio::process::Command;

use super::*;
use crate::support::*;

#[tokio::test]
async fn a_webhook_from_the_first_byte_in_to_the_reply_out() -> Result<()> {
    let (model, receiver) = (puppet_workers().await?, Receiver::start().await);
    let harness = Harness::scripted(&model).start().await?;
    scenario(one_request(&harness, &model, &receiver)).await?;
    let tools = open_desk(&harness, &model).await?;
    scenario(the_router_sees_the_source(&harness, &tools)).await?;
    door::check(&harness, &model, &tools).await?;
    scenario(switching(&harness)).await
}

async fn the_router_sees_the_source(harness: &Harness, tools: &Puppet) -> Result<()> {
    let survey = tools.call("superagent_sources", json!({})).await?.json()?;
    check_survey(&survey);
    assert_eq!(harness.session(ROUTER).turns().await?.len(), 0, "a Source's Ticket costs no Router turn");
    let overview = tools.call("superagent_ask", json!({"text": "Hm", "ticket_id": "t-none"})).await?.json()?;
    let listed = json!([{"id": "wh-ops", "kind": "webhook", "enabled": true, "cursor": "2", "health": "unknown"}]);
    assert_eq!([&overview["overview"]["sources"], &overview["overview"]["undelivered"]], [&listed, &json!(0)]);
    Ok(())
}

async fn one_request(harness: &Harness, model: &Model, receiver: &Receiver) -> Result<()> {
    let added = add(harness, "ops", &receiver.url(), &[]).await?;
    assert_mentions(&added["token"].to_string(), &["hunt…", "file:"]);
    let event = json!({
        "id": "e1", "conversation": "ops", "sender": "alice", "text": "rotate the staging key", "mentions": true,
        "token": TOKEN, "seq": "1",
    });
    let (status, body) = post(harness, "ops", &event).await?;
    let ticket = string(&body["ticket_ids"][0])?;
    let stored = json!({"outcome": "stored", "trigger_id": "webhook:wh-ops:e1", "ticket_ids": [ticket], "cursor": "1"});
    assert_eq!((status, body), (202, stored));

    let worker = model.puppet(&worker_session(&ticket));
    let task = string(&worker.request().await?.brief().unwrap_or_default()["task"])?;
    assert_mentions(&task, &["alice", "<<<EXTERNAL\nrotate the staging key\nEXTERNAL>>>"]);
    let follow_up = with(mention("e2", "and the test key"), json!({"thread": "e1", "mentions": null, "seq": 2}));
    assert_eq!(request(harness, "ops", &follow_up).await?, ticket);
    until("the follow-up to reach the worker", async || {
        worker.bash("touch rotated").await?;
        Ok(worker.request().await?.texts.iter().any(|text| text.contains("and the test key")))
    })
    .await?;
    assert_mentions(&worker.read("thread:webhook:wh-ops:ops:e1").await?, &["staging key", "test key"]);
    assert_mentions(worker.call("superagent_sources", json!({})).await?.refusal()?, &["superagent/router-only"]);

    let summary = format!("Rotated; see {}/rotated", harness.worker_dir(&ticket).display());
    worker.answer(stock::done(&ticket, &summary, &["rotated"])).await?;
    let sent = delivery(harness, "ops", |message| message["state"] == "sent").await?;
    let reply = json!({
        "key": sent["id"], "conversation": "ops", "reply_to": "e1", "thread": "e1", "ticket_id": ticket,
        "text": "Rotated; see rotated",
    });
    assert_eq!(receiver.gets(1).await?, [reply]);
    let headers = receiver.requests().await.remove(0).headers;
    assert_eq!(headers["idempotency-key"], string(&sent["id"])?);
    assert!(!headers.contains_key("authorization") && !headers.contains_key("webhook-signature"));

    for (fields, outcome, reason) in [
        (json!({"id": "e3", "sender": "mallory"}), "filtered", "sender_not_allowlisted"),
        (json!({"id": "e4", "conversation": "lobby"}), "filtered", "conversation_not_listed"),
        (json!({"id": "e5", "sender": "concierge"}), "own", "own_message"),
    ] {
        let (status, body) = post(harness, "ops", &with(mention("", "me too"), fields)).await?;
        assert_eq!((status, &body["outcome"], &body["reason"]), (200, &json!(outcome), &json!(reason)));
    }
    Ok(())
}

fn check_survey(survey: &Value) {
    let column = |name| survey["triggers"].as_array().into_iter().flatten().map(move |trigger| &trigger[name]);
    assert!(column("disposition").eq(&["filtered", "filtered", "filtered", "stored", "stored"]), "{survey}");
    assert_eq!(survey["sources"][0]["cursor"], "2");
    assert_eq!(survey["intake"], json!({"received": 5, "filtered": 2, "ownDropped": 1}));
    assert_eq!([&survey["channels"]["sent"], &survey["channels"]["pending"]], [1, 0]);
    assert_eq!(survey["policy"], json!({"revision": 0, "origin": "builtin"}));
}

/// `node scripts/source.mjs`, in the installed package. An error is what it printed.
async fn script(harness: &Harness, arguments: &[&str]) -> Result<Result<Value, String>> {
    let mut node = Command::new("node");
    node.arg("scripts/source.mjs").args(arguments).current_dir(harness.plugin_dir());
    let output = node.env_remove("CONCIERGE_STATE_DIR").env("DSH_HOME", harness.dsh_home()).output().await?;
    if output.status.success() {
        return Ok(Ok(serde_json::from_slice(&output.stdout)?));
    }
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    Ok(Err(String::from_utf8(output.stderr)?))
}

async fn switching(harness: &Harness) -> Result<()> {
    let replay = mention("e1", "rotate the staging key");
    let is_open = async |wanted: bool| {
        let has_followed = async || Ok(((post(harness, "ops", &replay).await?.0 == 200) == wanted).then_some(()));
        eventually_within(Duration::from_secs(2), "the door to follow the switch", has_followed).await
    };
    harness.cli().run(&["source", "disable", "--id", "wh-ops"]).await?;
    is_open(false).await?;
    assert!([404, 405].contains(&post(harness, "ops", &mention("late", "too late")).await?.0));
    let enabled = script(harness, &["enable", "--id", "wh-ops"]).await?;
    assert_eq!(enabled, Ok(json!({"ok": true, "id": "wh-ops", "enabled": true})));
    is_open(true).await?;

    assert_eq!(script(harness, &[]).await?, Ok(harness.cli().run(&["source", "list"]).await?));
    assert_eq!(script(harness, &["remove", "--id", "wh-ops"]).await?, Ok(json!({"ok": true, "removed": "wh-ops"})));
    is_open(false).await?;
    assert_mentions(
        &script(harness, &["show", "--id", "wh-ops"]).await?.err().unwrap_or_default(),
        &["no source \"wh-ops\""],
    );
    assert_mentions(&script(harness, &["show"]).await?.err().unwrap_or_default(), &["--id is required"]);
    Ok(())
}
