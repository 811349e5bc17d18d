//! Mistakes in the file that holds the config, of which the Harness itself says nothing.

use std::fs;

use anyhow::Result;
use concierge_testkit::{Harness, until};
use reqwest::Method;

use crate::doctor::finds;
use crate::support::*;

/// Waits until the console, the panel and `doctor` have all said it.
async fn all_say(harness: &Harness, words: &str) -> Result<()> {
    until(&format!("the console to say {words:?}"), async || Ok(harness.console().contains(words))).await?;
    until(&format!("the panel to say {words:?}"), async || Ok(panel(harness).await?.contains(words))).await?;
    finds(harness, "problem config", &[words]).await
}

async fn panel(harness: &Harness) -> Result<String> {
    Ok(harness.api().logged_in(Method::GET, "/api/concierge/panel")?.send().await?.text().await?)
}

#[tokio::test]
async fn each_is_named_with_its_file_and_line() -> Result<()> {
    let model = stock_workers().await?;
    let mut harness = Harness::scripted(&model).install()?;
    let file = harness.patch_file();
    let good = "- id: concierge\n  config:\n    concurrency: 5\n";
    fs::write(&file, good)?;
    harness.start().await?;
    finds(&harness, "ok config", &["valid"]).await?;

    fs::write(&file, format!("{good}\tdailyTokenBudget: 9\n"))?;
    all_say(&harness, &format!("line 4 of {}", file.display())).await?;
    let ticket = harness.cli().add("Work goes on under the old config").await?;
    harness.cli().reaches(&ticket, "done").await?;
    fs::write(&file, good)?;
    until("the alert to go", async || Ok(!panel(&harness).await?.contains("line 4"))).await?;

    fs::write(&file, "- id: concierge\n  config:\n  dailyTokenBudget: 9\n")?;
    all_say(&harness, &format!("line 3 of {}", file.display())).await?;
    until("the engine to refuse", async || Ok(panel(&harness).await?.contains("cannot start"))).await?;

    // That changes no config, so the Harness has no reason to reload the plugin.
    fs::write(&file, "- id: concierge\n  config:\n")?;
    harness.cli().reaches(&harness.cli().add("Work goes on with no config").await?, "done").await?;

    fs::write(&file, format!("{good}    dailyTokensBudget: 9\n"))?;
    all_say(&harness, "must be spelt dailyTokenBudget").await?;
    finds(&harness, "problem config", &[&format!("line 4 of {}", file.display())]).await?;

    fs::write(&file, good)?;
    finds(&harness, "ok config", &["valid"]).await
}
