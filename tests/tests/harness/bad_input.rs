//! Bad input gets a clear error, loses nothing and leaves the Harness running.

use std::fs;

use anyhow::Result;
use concierge_testkit::{Harness, Puppet, ROUTER, eventually};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn wrong_tool_arguments_are_explained() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (ticket, worker) = hire(&model, &router, "Paint the fence").await?;
    let tools = open_desk(&harness, &model).await?;
    let own = format!("ticket:{ticket}");

    let cases: [(&Puppet, &str, _, &[&str]); 17] = [
        (&tools, "ask", json!({}), &["text"]),
        (&tools, "ask", json!({ "text": " \n" }), &["text"]),
        (&tools, "ask", json!({ "text": 7 }), &["text", "string"]),
        (&tools, "ask", json!({ "text": "Go", "tittle": "Go" }), &["tittle", "title"]),
        (&tools, "ask", json!({ "text": "Go", "new": "yes" }), &["new", "boolean"]),
        (&tools, "ask", json!({ "text": "Go", "budget_tokens": 100 }), &["too small", "5000", "leave it out"]),
        (&tools, "ask", json!({ "text": "Go", "project": "shed" }), &["shed", "leave project out"]),
        (&tools, "list", json!({ "project": "shed" }), &["shed", "leave project out"]),
        (&tools, "status", json!({ "ticket_id": "t-missing" }), &["t-missing", "superagent_list"]),
        (&tools, "reopen", json!({ "ticket_id": "t-missing" }), &["t-missing", "superagent_list"]),
        (&tools, "send", json!({ "text": "Go" }), &["ticket_id"]),
        (&tools, "send", json!({ "ticket_id": "t-missing", "text": "Go" }), &["unknown-ticket", "t-missing"]),
        (&tools, "read", json!({ "ref": "nonsense" }), &["nonsense"]),
        (&tools, "read", json!({ "ref": own, "limit": "many" }), &["limit"]),
        (&worker, "report", json!({ "ticket_id": ticket, "state": "done" }), &["summary"]),
        (&worker, "report", json!({ "ticket_id": ticket, "summary": "Ok", "state": "finished" }), &["state", "done"]),
        (&worker, "report", json!({ "ticket_id": ticket, "summary": "Ok", "evidence": 3 }), &["evidence"]),
    ];
    for (caller, tool, input, words) in cases {
        assert_mentions(caller.call(&format!("superagent_{tool}"), input).await?.refusal()?, words);
    }

    let joining = tools.call("superagent_ask", json!({ "text": "Go", "ticket_id": "t-missing" })).await?;
    assert_mentions(&joining.text, &["unknown-ticket", "superagent_list"]);
    let on_the_command_line = harness.cli().failure(&["ticket", "send", "t-missing", "Go"]).await?;
    assert!(on_the_command_line.contains("t-missing") && !on_the_command_line.contains("superagent_"));

    assert_eq!(harness.cli().tickets().await?.len(), 1);
    assert_eq!(harness.cli().show(&ticket).await?["reports"], json!([]));
    assert_mentions(&tools.read(&own).await?, &["running"]);
    Ok(())
}

#[tokio::test]
async fn a_bad_config_value_is_named_and_mending_it_needs_no_restart() -> Result<()> {
    let model = stock_workers().await?;
    let mut harness = Harness::scripted(&model).config(json!({ "concurrency": 0 })).install()?;
    let waiting = harness.cli().add("Filed beforehand").await?;
    harness.start().await?;
    assert_out_of_service(&harness, &open_desk(&harness, &model).await?, &["concurrency", "1"]).await?;

    harness.configure(json!({ "inlineChar": 500 }))?;
    harness.session(ROUTER).hears(&waiting, "done").await?;
    assert_mentions(&harness.console(), &["inlineChars"]);
    Ok(())
}

#[tokio::test]
async fn a_corrupt_database_is_refused_untouched() -> Result<()> {
    let spoil = |harness: &Harness| {
        let mut bytes = fs::read(harness.database())?;
        bytes[..512].fill(b'?');
        Ok(fs::write(harness.database(), bytes)?)
    };
    check_refused_database(spoil, &["concierge.sqlite"]).await
}

#[tokio::test]
async fn a_newer_database_is_refused_untouched() -> Result<()> {
    let spoil = |harness: &Harness| {
        Ok(rusqlite::Connection::open(harness.database())?.pragma_update(None, "user_version", 9000)?)
    };
    check_refused_database(spoil, &["newer", "9000"]).await
}

async fn check_refused_database(spoil: impl FnOnce(&Harness) -> Result<()>, words: &[&str]) -> Result<()> {
    let model = stock_workers().await?;
    let mut harness = Harness::scripted(&model).install()?;
    harness.cli().add("Filed beforehand").await?;
    rusqlite::Connection::open(harness.database())?.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
    spoil(&harness)?;
    let before = fs::read(harness.database())?;

    harness.start().await?;
    assert_out_of_service(&harness, &open_desk(&harness, &model).await?, words).await?;
    assert_mentions(&harness.cli().failure(&["ticket", "list"]).await?, words);
    assert_mentions(&harness.cli().failure(&["doctor"]).await?, words);
    assert!(fs::read(harness.database())? == before, "the file was changed");
    Ok(())
}

#[tokio::test]
async fn a_second_engine_on_one_state_directory_is_refused() -> Result<()> {
    let (model, second_model) = (stock_workers().await?, stock_workers().await?);
    let first = Harness::scripted(&model).start().await?;
    let second = Harness::scripted(&second_model).config(json!({ "stateDir": first.state_dir() })).start().await?;
    let tools = open_desk(&second, &second_model).await?;
    assert_out_of_service(&second, &tools, &["engine", &first.state_dir().to_string_lossy()]).await?;

    let router = first.create_router(OPERATOR).await?;
    let ticket = file(&model, &router, "Carry on").await?;
    router.hears(&ticket, "done").await?;
    assert!(second_model.exchanges().iter().all(|each| each.request.is_from(DESK)));
    Ok(())
}

/// The reason is on the console and in each tool's answer, and the rest of the Harness works.
async fn assert_out_of_service(harness: &Harness, tools: &Puppet, words: &[&str]) -> Result<()> {
    let said = eventually("the reason on the console", async || {
        Ok(harness
            .console()
            .lines()
            .find(|line| line.contains("dsh-concierge:") && line.contains(words[0]))
            .map(str::to_owned))
    })
    .await?;
    assert_mentions(&said, words);
    assert_mentions(tools.call("superagent_ask", json!({ "text": "Paint the fence" })).await?.refusal()?, words);
    assert_mentions(&tools.bash("echo still $((1 + 1))").await?.text, &["still 2"]);
    Ok(())
}
