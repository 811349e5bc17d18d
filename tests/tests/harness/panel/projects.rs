//! Keeping the list of projects in the browser.

use anyhow::Result;
use concierge_testkit::{Browser, Harness, shop};
use serde_json::json;

use super::open;

pub async fn a_project_is_added_changed_and_removed(browser: &mut Browser, harness: &Harness) -> Result<()> {
    let (cli, path) = (harness.cli(), harness.workspace().join("outlet"));
    shop::project(&path)?;
    open(browser, harness, "en").await?;
    browser.step("addsAndEditsAProject", json!({"path": path, "name": "outlet", "check": "sh check.sh"})).await?;
    assert_eq!(cli.run(&["project", "show", "outlet"]).await?["check"], "sh check.sh");
    browser.step("removesAProject", json!("outlet")).await?;
    assert!(!cli.run(&["project", "list"]).await?.to_string().contains("outlet"));
    Ok(())
}
