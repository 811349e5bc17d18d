//! The panel while the plugin itself is unwell. One page stays open throughout.

use std::fs;

use anyhow::Result;
use concierge_testkit::{Browser, Harness};
use serde_json::{Value, json};

use super::{get, sees};
use crate::support::scenario;

pub async fn each_says_what_to_do(browser: &mut Browser, harness: &mut Harness) -> Result<()> {
    scenario(an_engine_that_is_down(browser, harness)).await?;
    scenario(a_wrong_config(browser, harness)).await?;
    scenario(a_corrupt_database(browser, harness)).await?;
    scenario(a_package_without_the_page(browser, harness)).await
}

async fn an_engine_that_is_down(browser: &mut Browser, harness: &Harness) -> Result<()> {
    let engine = harness.cli().command().as_std().get_program().to_owned();
    let kept = harness.plugin_dir().join("kept");
    fs::rename(&engine, &kept)?;
    harness.kill_engine().await?;
    // With its file gone no engine starts, and so none ends to cause the next try.
    sees(browser, &["from its git repository"]).await?;
    fs::write(&engine, "#!/bin/sh\nexit 3\n")?;
    fs::set_permissions(&engine, fs::metadata(&kept)?.permissions())?;
    let down = ["The engine is not running", "It is restarted", "the engine ended", "What follows is as of"];
    browser.step("sees", json!({"texts": down, "photograph": "engine-down"})).await?;
    let (status, failure) = get(harness, "").await?;
    assert_eq!((status, &failure["error"]["code"]), (500, &json!("concierge/panel-failed")));
    browser.step("looksRight", json!("engine-down")).await?;
    fs::rename(&kept, &engine)?;
    browser.step("seesNo", json!("The engine is not running")).await?;
    Ok(())
}

async fn a_wrong_config(browser: &mut Browser, harness: &mut Harness) -> Result<()> {
    let config = json!({"concurrency": 0, "concurency": 2, "dailyCostBudget": -1, "routerPresetId": "standard", "language": "zh"});
    harness.reload(config).await?;
    let wrong = [
        "配置有误",
        "concurrency 必须是不小于 1 的数",
        "dailyCostBudget 必须是 0 到 1000000000000 之间的数",
        "是不是 concurrency",
        "已存在名为“standard”的预设",
        "命令行",
    ];
    browser.step("sees", json!({"texts": wrong, "photograph": "wrong-config"})).await?;
    for (query, status, start) in
        [("", 500, "the engine cannot start"), ("?lang=zh", 500, "引擎无法启动"), ("?lang=fr", 400, "Failed to")]
    {
        let (answered, failure) = get(harness, query).await?;
        assert!(
            answered == status && failure["error"]["message"].as_str().is_some_and(|it| it.starts_with(start)),
            "{query}: {failure}"
        );
    }
    Ok(())
}

async fn a_corrupt_database(browser: &mut Browser, harness: &mut Harness) -> Result<()> {
    let other = harness.workspace().join("state");
    fs::create_dir(&other)?;
    fs::write(other.join("concierge.sqlite"), "not a database, although it is long enough to hold a header".repeat(9))?;
    harness.reload(json!({"stateDir": other, "routerPresetId": "standard"})).await?;
    sees(browser, &["The engine cannot start", "corrupt", "Restore a backup"]).await?;
    fs::remove_file(other.join("concierge.sqlite"))?;
    sees(browser, &["No Tickets yet", "Router preset not installed", "set routerPresetId"]).await?;
    let (_, answer) = get(harness, "").await?;
    assert_eq!(answer["preset"]["registered"], false, "{answer}");
    browser.step("wasNotReloaded", Value::Null).await?;
    Ok(())
}

async fn a_package_without_the_page(browser: &mut Browser, harness: &mut Harness) -> Result<()> {
    let plugin = harness.plugin_dir();
    // Without `dsh.client` the page is gone, and all else works.
    harness.stop().await?;
    sees(browser, &["The plugin cannot be reached"]).await?;
    let mut manifest: Value = serde_json::from_slice(&fs::read(plugin.join("package.json"))?)?;
    manifest["dsh"].as_object_mut().and_then(|dsh| dsh.remove("client"));
    fs::write(plugin.join("package.json"), manifest.to_string())?;
    harness.start().await?;
    browser
        .step("open", json!({"url": harness.api().login_url()?.as_str(), "language": "en", "hasPanel": false}))
        .await?;
    let ticket = harness.cli().add("Work goes on").await?;
    harness.cli().reaches(&ticket, "running").await?;
    assert_eq!(get(harness, "").await?.1["kpi"]["running"], 1);
    Ok(())
}
