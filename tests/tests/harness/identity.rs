//! Who may call what.

use anyhow::Result;
use concierge_testkit::{Harness, ToolResult, eventually, worker_session};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn each_refusal_reaches_its_session_with_its_code() -> Result<()> {
    let model = puppet_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (own, worker) = hire(&model, &router, "Paint the fence").await?;
    let other = file(&model, &router, "Mow the lawn").await?;
    let tools = open_desk(&harness, &model).await?;
    let done = |ticket: &str| json!({ "ticket_id": ticket, "state": "done", "summary": "Finished" });
    let read = |ticket: &str| json!({ "ref": format!("ticket:{ticket}") });
    let ask = json!({ "text": "Hire somebody else" });

    assert_eq!(
        plugin_tools(&worker.request().await?.tools),
        ["superagent_plan", "superagent_read", "superagent_report"]
    );
    assert!(!plugin_tools(&tools.request().await?.tools).contains(&"superagent_plan"));
    assert!(!plugin_tools(&tools.request().await?.tools).contains(&"superagent_report"));

    assert_code(worker.call("superagent_ask", ask.clone()).await?, "superagent/router-only");
    assert_code(
        worker.call("superagent_send", json!({ "ticket_id": other, "text": "Stop" })).await?,
        "superagent/router-only",
    );
    assert_code(tools.call("superagent_report", done(&own)).await?, "superagent/worker-only");
    assert_code(worker.call("superagent_report", done(&other)).await?, "superagent/wrong-ticket");
    assert_code(worker.call("superagent_read", read(&other)).await?, "superagent/foreign-reference");

    worker.call("subagent", json!({ "description": "Assist", "prompt": "Help with the fence" })).await?;
    let subagent = eventually("the worker's subagent", async || {
        let sessions = harness.api().sessions().await?;
        let child = sessions.iter().find(|session| session["parentSessionId"] == worker_session(&own));
        child.map(|child| Ok(model.puppet(&string(&child["sessionId"])?))).transpose()
    })
    .await?;
    assert_code(subagent.call("superagent_ask", ask).await?, "superagent/router-only");
    assert_code(subagent.call("superagent_report", done(&own)).await?, "superagent/worker-only");
    assert_code(subagent.call("superagent_read", read(&other)).await?, "superagent/foreign-reference");
    assert_mentions(&subagent.read(&format!("ticket:{own}")).await?, &["Paint the fence"]);

    let statuses: Vec<_> = harness.cli().tickets().await?.iter().map(|ticket| ticket["status"].clone()).collect();
    assert_eq!(statuses, ["running", "running"], "a refused call changes nothing");
    Ok(())
}

#[tokio::test]
async fn the_router_has_only_the_plugins_tools() -> Result<()> {
    let model = stock_workers().await?;
    let harness = Harness::scripted(&model).start().await?;
    let presets = harness.api().call("agentPresets/list", json!({})).await?;
    let preset = presets["presets"].as_array().unwrap().iter().find(|preset| preset["id"] == "concierge-router");
    assert_eq!(preset.unwrap()["name"], "Concierge Router");

    // The browser makes a Router by switching the preset of a blank Session.
    let switched = harness.create_session("switched", "standard").await?;
    harness
        .api()
        .call("agentPresets/select", json!({ "agentId": "switched", "agentPreset": "concierge-router" }))
        .await?;

    for router in [harness.create_router(OPERATOR).await?, switched] {
        file(&model, &router, &format!("A job from {}", router.id())).await?;
        let tools = &model.requests_from(router.id())[0].tools;
        assert_eq!(plugin_tools(tools).len(), tools.len(), "{tools:?}");
        assert_mentions(&tools.join(" "), &["superagent_ask", "superagent_send", "superagent_read"]);
        assert!(!tools.iter().any(|tool| tool == "superagent_report"));
    }
    Ok(())
}

fn plugin_tools(tools: &[String]) -> Vec<&str> {
    tools.iter().map(String::as_str).filter(|tool| tool.starts_with("superagent_")).collect()
}

#[track_caller]
fn assert_code(result: ToolResult, code: &str) {
    assert!(result.is_error && result.text.starts_with(&format!("Error: {code}")), "expected {code}: {result:?}");
}
