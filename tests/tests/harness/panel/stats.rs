//! The figures of all that the other scenarios have done, on the command line, for a Router and in the browser.

use anyhow::Result;
use concierge_testkit::{Browser, Harness, Model};
use serde_json::{Value, json};

use super::{get, open};
use crate::support::{assert_mentions, open_desk};

/// A goal has landed with three steps, of which one was reopened. A result with two revisions was reverted.
pub async fn the_command_line_and_a_router_get_the_figures(
    harness: &Harness,
    model: &Model,
    asking: &str,
) -> Result<()> {
    let cli = harness.cli();
    let stats = cli.run(&["stats", "--since", "12h", "--by", "project", "--list"]).await?;
    let total = &stats["total"];
    let counts = ["results", "landed", "firstTry", "reverted", "failed", "nothingToLand"].map(|name| &total[name]);
    assert_eq!(json!(counts), json!([7, 1, 1, 1, 3, 2]), "{stats}");
    assert!(total["cost"]["amount"].as_f64().is_some_and(|amount| amount > 0.0), "{total}");
    assert_eq!(total["costPerLanded"], total["cost"]);
    assert_eq!(total["waiting"]["results"], 1);
    assert_eq!(stats["results"].as_array().map(Vec::len), Some(7));
    assert_mentions(&cli.failure(&["stats", "--since", "soon"]).await?, &["since", "12h"]);

    let printed = cli.command().args(["stats", "--by", "project", "--format", "prometheus"]).output().await?;
    let lines = [
        "concierge_results{project=\"shop\",outcome=\"reverted\"} 1\n",
        "concierge_landed_results{project=\"shop\"} 1\n",
        "concierge_unlanded_results{project=\"shop\",state=\"waiting\"} 1\n",
        "concierge_engine_running 1\n",
    ];
    assert_mentions(&String::from_utf8(printed.stdout)?, &lines);

    let desk = open_desk(harness, model).await?;
    let answer = desk.call("superagent_stats", json!({"since": "12h"})).await?;
    assert!(answer.text.starts_with(r#"{"needs_operator":"#) && answer.text.len() < 3000, "{}", answer.text);
    let recap = answer.json()?;
    assert_eq!(recap["needs_operator"]["first"][0]["id"], asking);
    assert_mentions(&recap["figures"].to_string(), &["Results: 7 (1 landed at the first try, 1 reverted, 3 failed"]);
    Ok(())
}

pub async fn each_figure_opens_its_tickets(browser: &mut Browser, harness: &Harness, reverted: &str) -> Result<()> {
    assert_eq!(get(harness, "/stats?by=colour").await?.0, 400);
    let listed = get(harness, "/stats?list=true").await?.1;
    let title = |outcome: &str| {
        let mut results = listed["results"].as_array().into_iter().flatten();
        results.find(|result| result["outcome"] == outcome).map_or(Value::Null, |result| result["title"].clone())
    };
    open(browser, harness, "en").await?;
    browser.step("click", json!("What it is worth")).await?;
    let texts = ["Landed 1", "Failed 3", "USD (1 landed)", "Cost of 7 results", "known for 1 of 1 landed"];
    browser.step("seesFigures", json!({"group": "All results", "texts": texts})).await?;
    let goal = json!({"group": "All results", "figure": "Landed 1", "titles": ["Write the shop's notes"]});
    browser.step("opensAFigure", goal).await?;
    browser.step("groupsFigures", json!("project")).await?;
    browser.step("opensAFigure", json!({"group": "shop", "figure": "Failed 1", "titles": ["Break it"]})).await?;
    browser
        .step("opensAFigure", json!({"group": "shop", "figure": "Reverted 1", "titles": [title("reverted")]}))
        .await?;
    browser.step("passesCheck", json!("stats")).await?;
    assert_eq!(browser.step("visitsACountedResult", title("reverted")).await?, json!(reverted));
    Ok(())
}
