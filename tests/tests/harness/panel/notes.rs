//! Notes and suggested follow-ups in the browser.

use anyhow::Result;
use concierge_testkit::{Browser, Harness, Reply};
use serde_json::json;

use super::open;
use crate::support::string;

pub const TASK: &str = "Count the stock";
const SUGGESTED: &str = "The stock is in <b>stock.csv</b>.";
const EDITED: &str = "Prices are in cents.";
const FOLLOW_UP: &str = "Order more tea";

pub fn report(ticket: &str) -> Reply {
    let report = json!({"ticket_id": ticket, "state": "done", "summary": "Counted.", "note": SUGGESTED, "follow_ups": [FOLLOW_UP]});
    Reply::call("superagent_report", report)
}

pub async fn suggestions_are_taken_and_notes_are_kept(browser: &mut Browser, harness: &Harness) -> Result<()> {
    let cli = harness.cli();
    let ticket = cli.add(TASK).await?;
    cli.reaches(&ticket, "done").await?;
    open(browser, harness, "en").await?;
    browser.step("acceptsANote", json!(SUGGESTED)).await?;
    browser.step("addsAndEditsANote", json!({"project": "shop", "text": EDITED})).await?;
    browser.step("removesANote", json!(SUGGESTED)).await?;
    let notes = cli.run(&["note", "list"]).await?["notes"].take();
    assert_eq!(json!([notes[0]["text"], notes[0]["project"], notes[1]]), json!([EDITED, "shop", null]));

    let filed = string(&browser.step("filesAFollowUp", json!(ticket)).await?)?;
    assert_eq!(cli.show(&filed).await?["ticket"]["intent"], FOLLOW_UP);
    Ok(())
}
