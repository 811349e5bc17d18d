//! A Harness that lacks part of what it has today, as a later version may.

use std::fs;

use anyhow::Result;
use concierge_testkit::{Browser, Harness, Model, ROUTER, chromium, paths, until};
use reqwest::Method;
use serde_json::{Value, json};

use crate::doctor::finds;
use crate::support::*;

const LACKS: &str = "the engine cannot start: this Harness lacks";

/// Takes a method away from a service or from Agents, or gives it back.
async fn toggle(harness: &Harness, method: &str) -> Result<()> {
    harness.api().anonymous(Method::POST, &format!("/toggle/{method}"))?.send().await?.error_for_status()?;
    Ok(())
}

async fn assert_named(harness: &Harness, missing: &str) -> Result<()> {
    until("the console to name it", async || Ok(harness.console().contains(&format!("{LACKS} {missing}. ")))).await?;
    finds(harness, "problem harness", &[missing, "Upgrade the plugin"]).await?;
    until("the panel to name it", async || {
        let page: Value = harness.api().logged_in(Method::GET, "/api/concierge/panel")?.send().await?.json().await?;
        Ok(page["error"]["cause"] == "harness" && page["error"]["message"].to_string().contains(missing))
    })
    .await
}

#[tokio::test]
async fn what_is_missing_is_named_and_the_work_waits_for_it() -> Result<()> {
    let model = stock_workers().await?;
    let row = json!({"insert": [{"id": "toggle", "name": paths::root().join("tests/tests/harness/toggle.mjs")}]});
    let mut harness = Harness::scripted(&model).row(row).install()?;

    scenario(a_missing_service(&mut harness)).await?;
    scenario(a_missing_method_of_a_service(&mut harness, &model)).await?;
    scenario(a_missing_method_of_an_agent(&mut harness)).await
}

async fn a_missing_service(harness: &mut Harness) -> Result<()> {
    // The Harness never starts a plugin that waits for a service.
    let hidden = ["concierge", "concierge-stand-in"].map(|id| json!({"id": id, "isolate": {"sessionQuery": true}}));
    let welcomed = json!({"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}});
    let rows: Value = hidden.into_iter().chain([welcomed]).collect();
    fs::write(harness.patch_file(), rows.to_string())?;
    harness.start().await?;
    assert_named(harness, "sessionQuery").await?;
    if chromium().is_some() {
        let mut browser = Browser::start()?;
        for (language, texts) in [
            ("en", ["This Harness lacks something", "lacks sessionQuery"]),
            ("zh", ["当前的 Harness 缺少插件所需的功能", "缺少 sessionQuery。请升级插件"]),
        ] {
            browser.step("open", json!({"url": harness.api().login_url()?.as_str(), "language": language})).await?;
            browser.step("sees", json!({"texts": texts})).await?;
        }
    }
    Ok(())
}

async fn a_missing_method_of_a_service(harness: &mut Harness, model: &Model) -> Result<()> {
    let cli = harness.cli();
    toggle(harness, "sessionController/resolveAgent").await?;
    harness.reload(json!({})).await?;
    assert_named(harness, "sessionController.resolveAgent").await?;
    let ticket = cli.add("Paint the fence").await?;
    toggle(harness, "sessionController/resolveAgent").await?;
    assert_eq!((cli.ids("queued").await?, model.exchanges().len()), (vec![ticket.clone()], 0));

    // Version 0.2.2 has no such method.
    toggle(harness, "sessionController/inspect").await?;
    harness.reload(json!({"concurrency": 2})).await?;
    harness.session(ROUTER).hears(&ticket, "done").await?;
    finds(harness, "ok harness", &[]).await?;
    Ok(())
}

async fn a_missing_method_of_an_agent(harness: &mut Harness) -> Result<()> {
    let cli = harness.cli();
    toggle(harness, "agent/steer").await?;
    let waiting = cli.add("Mow the lawn").await?;
    assert_named(harness, "agent.steer").await?;
    toggle(harness, "agent/steer").await?;
    harness.reload(json!({"concurrency": 3})).await?;
    harness.session(ROUTER).hears(&waiting, "done").await.map(drop)
}
