//! A goal in the browser, from its request to its landing.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use concierge_testkit::{Browser, Harness, Reply, Request, process, stock};
use serde_json::json;

use super::open;
use crate::support::string;

const SENT_BACK: &str = "Add a note with jokes, before the index.";
const EDITED: &str = "List each price in cents.";
const FAILURE: &str = "The hours are not known yet.";

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// For a planner or a step. The step `hours` fails once.
pub fn reply(request: &Request) -> Reply {
    let goal = request.brief().unwrap_or_default()["goal"].take();
    if goal["projects"].is_array() && request.texts.iter().any(|text| text.contains(SENT_BACK)) {
        return stock::plan(&[("hours", &[]), ("prices", &[]), ("jokes", &["prices"]), ("index", &["hours", "jokes"])]);
    }
    if goal["your_step"] == "hours" && !HAS_FAILED.swap(true, Ordering::SeqCst) {
        return stock::report(request.ticket_id().unwrap_or_default(), "failed", FAILURE);
    }
    stock::reply(request)
}

pub async fn a_goal_is_planned_approved_and_landed(
    browser: &mut Browser,
    harness: &Harness,
    repository: &Path,
) -> Result<()> {
    let git = |arguments: &[&str]| process::output(Command::new("git").args(arguments).current_dir(repository));
    let start = git(&["rev-parse", "main"])?;
    open(browser, harness, "en").await?;
    let id = string(&browser.step("filesAGoal", json!({"text": "Write the shop's notes", "project": "shop"})).await?)?;
    browser.step("seesPlan", json!({"revision": 1, "layers": [["hours", "prices"], ["index"]], "edges": 2})).await?;

    browser.step("sendsThePlanBack", json!(SENT_BACK)).await?;
    let layers = json!([["hours", "prices"], ["jokes"], ["index"]]);
    browser.step("seesPlan", json!({"revision": 2, "layers": layers, "edges": 3})).await?;
    browser.step("dropsAStep", json!("jokes")).await?;
    browser.step("seesPlan", json!({"revision": 3, "layers": [["hours", "prices"], ["index"]], "edges": 2})).await?;
    browser.step("beginsToEdit", json!({"step": "prices", "text": EDITED})).await?;
    browser.step("looksRight", json!("plan")).await?;
    browser.step("click", json!("Save the step")).await?;
    browser.step("click", json!("Approve revision 4")).await?;

    browser
        .step("seesAFailedStep", json!({"step": "hours", "why": FAILURE, "progress": "1 of 3 steps are in"}))
        .await?;
    browser.step("readsAStepsDiff", json!({"step": "prices", "added": EDITED})).await?;
    browser.step("passesCheck", json!("steps")).await?;
    let waited = harness.cli().command().args(["ticket", "wait", &id]).output().await?;
    assert_eq!(waited.status.code(), Some(3));
    browser.step("reopensAStep", json!("hours")).await?;
    browser.step("goesToAStepAndBack", json!("prices")).await?;

    harness.cli().reaches(&id, "done").await?;
    assert_eq!(git(&["rev-parse", "main"])?, start);
    browser.step("landsTheGoal", json!("3 of 3 steps are in")).await?;
    let changed = git(&["log", "--reverse", "--format=", "--name-only", &format!("{}..main", start.trim())])?;
    assert_eq!(Vec::from_iter(changed.split_whitespace()), ["prices.md", "hours.md", "index.md"]);
    Ok(())
}
