//! The first screen: going through what waits, taking actions back, and filing a Ticket in spite of interruptions.

use std::fs::File;

use anyhow::Result;
use concierge_testkit::{Browser, Harness, Reply, Request, stock, until};
use serde_json::{Value, json};

use super::{get, open};
use crate::support::scenario;

const QUESTION: &str = "Pick a colour for the van";
const FAILURE: &str = "Renew the van's permit";
const SLOW: [&str; 2] = ["Wash the van", "Wax the van"];
const DRAFTED: &str = "Book the van's service";

/// For these scenarios' workers.
pub fn reply(request: &Request) -> Option<Reply> {
    let (id, brief) = (request.ticket_id()?, request.brief()?);
    let is_answered = request.texts.iter().any(|text| text.contains("The green one."));
    match brief["task"].as_str()? {
        QUESTION if !is_answered => Some(stock::report(id, "blocked", "Green or blue?")),
        QUESTION | DRAFTED => Some(stock::done(id, "It is settled.", &[])),
        FAILURE => Some(stock::report(id, "failed", "The office is closed.")),
        task => SLOW.contains(&task).then_some(Reply::Hold),
    }
}

pub async fn nothing_is_lost_or_done_twice(browser: &mut Browser, harness: &Harness) -> Result<()> {
    open(browser, harness, "en").await?;
    scenario(each_decision_opens_the_next_item(browser, harness)).await?;
    scenario(undo_takes_back_only_its_own_action(browser, harness)).await?;
    scenario(a_draft_is_kept_and_filed_once(browser, harness)).await
}

async fn each_decision_opens_the_next_item(browser: &mut Browser, harness: &Harness) -> Result<()> {
    let cli = harness.cli();
    let failure = cli.add(FAILURE).await?;
    let question = cli.add(QUESTION).await?;
    browser.step("goesThroughTheList", json!({"question": QUESTION, "failure": FAILURE})).await?;
    cli.reaches(&question, "done").await?;
    browser.step("returnsBySidebar", json!(failure)).await?;
    browser.step("seesWhatFinished", json!(QUESTION)).await?;
    browser.step("putsAFailureBack", json!(FAILURE)).await?;
    browser.step("keepsThePlace", Value::Null).await?;
    browser.step("opensAnUnknownTicket", Value::Null).await.map(drop)
}

async fn undo_takes_back_only_its_own_action(browser: &mut Browser, harness: &Harness) -> Result<()> {
    let cli = harness.cli();
    let ids = [cli.add(SLOW[0]).await?, cli.add(SLOW[1]).await?];
    browser.step("pausesInItsRow", json!(SLOW[0])).await?;
    browser.step("pausesAllAndUndoes", Value::Null).await?;
    cli.reaches(&ids[1], "running").await?;
    assert_eq!(cli.reaches(&ids[0], "queued").await?["holds"], json!(["paused"]));

    browser.step("pausesInItsRow", json!(SLOW[1])).await?;
    for id in &ids {
        cli.run(&["ticket", "cancel", id]).await?;
    }
    browser.step("seesNoUndo", Value::Null).await.map(drop)
}

async fn a_draft_is_kept_and_filed_once(browser: &mut Browser, harness: &Harness) -> Result<()> {
    let large = harness.workspace().join("film.bin");
    File::create(&large)?.set_len(150_000_000)?;
    browser.step("keepsADraft", json!({"text": DRAFTED, "project": "shop"})).await?;
    browser.step("choosesTooLargeAFile", json!(large)).await?;
    browser.step("losesTheAnswer", Value::Null).await?;
    harness.kill_engine().await?;
    until("the next engine", async || Ok(get(harness, "").await?.0 == 200)).await?;
    let opened = browser.step("filesItAgain", Value::Null).await?;
    let tickets = harness.cli().tickets().await?;
    let filed: Vec<_> =
        tickets.iter().filter(|ticket| ticket["title"] == DRAFTED).map(|ticket| &ticket["id"]).collect();
    assert_eq!(filed, [&opened]);
    Ok(())
}
