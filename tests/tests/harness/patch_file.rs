//! Mistakes in the file that holds the config, of which the Harness itself says nothing.

use std::fs;
use std::path::Path;

use anyhow::Result;
use concierge_testkit::{Harness, until};
use reqwest::Method;

use crate::doctor::finds;
use crate::support::*;

const GOOD: &str = "- id: concierge\n  config:\n    concurrency: 5\n";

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
    fs::write(&file, GOOD)?;
    harness.start().await?;
    finds(&harness, "ok config", &["valid"]).await?;

    scenario(a_tab_leaves_the_old_config_in_force(&harness, &file)).await?;
    scenario(a_key_that_is_not_indented_stops_the_engine(&harness, &file)).await?;
    scenario(a_misspelt_key_is_named(&harness, &file)).await
}

async fn a_tab_leaves_the_old_config_in_force(harness: &Harness, file: &Path) -> Result<()> {
    fs::write(file, format!("{GOOD}\tdailyTokenBudget: 9\n"))?;
    all_say(harness, &format!("line 4 of {}", file.display())).await?;
    let ticket = harness.cli().add("Work goes on under the old config").await?;
    harness.cli().reaches(&ticket, "done").await?;
    fs::write(file, GOOD)?;
    until("the alert to go", async || Ok(!panel(harness).await?.contains("line 4"))).await?;
    Ok(())
}

async fn a_key_that_is_not_indented_stops_the_engine(harness: &Harness, file: &Path) -> Result<()> {
    fs::write(file, "- id: concierge\n  config:\n  dailyTokenBudget: 9\n")?;
    all_say(harness, &format!("line 3 of {}", file.display())).await?;
    until("the engine to refuse", async || Ok(panel(harness).await?.contains("cannot start"))).await?;

    // That changes no config, so the Harness has no reason to reload the plugin.
    fs::write(file, "- id: concierge\n  config:\n")?;
    harness.cli().reaches(&harness.cli().add("Work goes on with no config").await?, "done").await?;
    Ok(())
}

async fn a_misspelt_key_is_named(harness: &Harness, file: &Path) -> Result<()> {
    fs::write(file, format!("{GOOD}    dailyTokensBudget: 9\n"))?;
    all_say(harness, "must be spelt dailyTokenBudget").await?;
    finds(harness, "problem config", &[&format!("line 4 of {}", file.display())]).await?;

    fs::write(file, GOOD)?;
    finds(harness, "ok config", &["valid"]).await
}
