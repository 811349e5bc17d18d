//! Choosing a model, keeping it, and what it costs.

use std::process::Stdio;

use anyhow::{Context, Result};
use concierge_testkit::{Cli, Harness, Model, Puppet, Reply, Usage, eventually, stock, until, worker_session};
use serde_json::{Value, json};

use super::held;
use crate::support::*;

const FLASH: &str = "deepseek-flash";
const PRO: &str = "deepseek-v4-pro";
/// It costs 0.10 on `PRO`, and 0.01 on `FLASH`.
const CALL: Usage = Usage { input: 1000, output: 1000, cache_read: 60_000 };

async fn is_on(worker: &Puppet, model: &str) -> Result<()> {
    assert_eq!(worker.request().await?.body["model"], model);
    Ok(())
}

async fn pick_default(harness: &Harness, listed: &Value) -> Result<()> {
    let name = string(&listed["name"])?;
    let (provider, model) = name.split_once('/').context("no provider")?;
    let choice = json!({ "sessionId": OPERATOR, "provider": provider, "model": model });
    harness.api().request("session/selectModel", choice).await?;
    // The Harness saves it in the background.
    let profile = harness.patch_file();
    until("the new default", async || Ok(std::fs::read_to_string(&profile)?.contains("agent-default-model"))).await
}

#[tokio::test]
async fn a_ticket_keeps_its_model_and_is_held_at_what_that_costs() -> Result<()> {
    let model = puppet_workers().await?;
    let prices = json!({
        FLASH: { "input": 1, "cachedInput": 0.1, "output": 3 },
        PRO: { "input": 10, "cachedInput": 1, "output": 30 },
    });
    let config = json!({ "prices": prices, "currency": "USD", "ticketCostBudget": 0.2 });
    let mut harness = Harness::scripted(&model).config(config).start().await?;
    let (cli, router) = (harness.cli(), harness.create_router(OPERATOR).await?);
    let (plain, keeper) = hire(&model, &router, "Paint the fence").await?;
    is_on(&keeper, FLASH).await?;

    let refusal = cli.failure(&["ticket", "add", "Mow", "--model", "gpt-9"]).await?;
    assert_mentions(&refusal, &["no model \"gpt-9\"", "deepseek-flash (1 in, 3 out)", PRO]);
    let listed = cli.run(&["models"]).await?;
    pick_default(&harness, listed.as_array().unwrap().iter().find(|it| it["price"]["input"] == 10.0).unwrap()).await?;
    let dear = cli.add("Mow the lawn").await?;
    let spender = model.puppet(&worker_session(&dear));
    is_on(&spender, PRO).await?;
    let tools = open_desk(&harness, &model).await?;
    let asked =
        tools.call("superagent_ask", json!({ "text": "Rake the leaves", "model": "cheapest" })).await?.json()?;
    let cheap = string(&asked["ticket_id"])?;
    let saver = model.puppet(&worker_session(&cheap));
    is_on(&saver, FLASH).await?;
    saver.answer(stock::report(&cheap, "blocked", "Which leaves?").with_usage(CALL)).await?;
    held(&cli, &cheap, "answer").await?;

    harness.kill().await?;
    harness.start().await?;
    is_on(&keeper, FLASH).await?;
    keeper.answer(stock::report(&plain, "done", "Painted").with_usage(CALL)).await?;
    assert_eq!(cli.reaches(&plain, "done").await?["cost"], json!({ "amount": 0.01, "currency": "USD" }));
    for step in ["echo 1", "echo 2"] {
        spender.answer(Reply::bash(step).with_usage(CALL)).await?;
    }
    assert_eq!(held(&cli, &dear, "budget").await?["cost"]["amount"], 0.2);

    // A Session in which the operator has typed is one that the Harness has loaded, with a model of its own choice.
    cli.run(&["ticket", "model", &cheap, PRO]).await?;
    harness.session(&worker_session(&cheap)).prompt("The red ones").await?;
    until("the switch", async || {
        let is_switched = saver.request().await?.body["model"] == PRO;
        if !is_switched {
            saver.answer(Reply::bash("sleep 0.2").with_usage(Usage { input: 0, output: 0, cache_read: 0 })).await?;
        }
        Ok(is_switched)
    })
    .await?;
    saver.answer(stock::report(&cheap, "done", "Raked").with_usage(CALL)).await?;
    assert_eq!(cli.reaches(&cheap, "done").await?["cost"]["amount"], 0.11);

    let report = cli.run(&["cost", "--by", "model"]).await?;
    let amounts = [&report["lines"][0], &report["lines"][1], &report["total"]].map(|line| &line["cost"]["amount"]);
    // The Routers' calls, whose number varies, add a fraction of a cent to each model.
    let cents = amounts.map(|amount| amount.as_f64().unwrap() * 100.0);
    assert_eq!(cents.map(f64::floor), [30.0, 2.0, 32.0], "{report}");
    assert!(cents[2] > 32.001, "{report}");
    harness.session(DESK).prompt("How much has this cost?").await?;
    let listed = tools.call("superagent_list", json!({ "since": "yesterday" })).await?.json()?;
    let totals: Vec<_> = (1..20).map(|calls| json!(format!("0.32 USD, {} tokens", 10_000 + 15 * calls))).collect();
    assert!(totals.contains(&listed["totals"]["spent"]["total"]), "{listed}");
    // A command that waits for the wrong thing would wait for ever.
    let script = scenario(a_script_stays_with_a_ticket(&cli, &model));
    tokio::time::timeout(std::time::Duration::from_secs(90), script).await??;
    assert_panel_shows(&harness, "costs", &["4K tokens (0.20 USD)", "(0.32 USD) today"]).await
}

async fn a_script_stays_with_a_ticket(cli: &Cli, model: &Model) -> Result<()> {
    let start = |args: &[&str]| cli.command().args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let adding = start(&["ticket", "add", "Prune the roses", "--wait"])?;
    let id = eventually("the Ticket", async || Ok(cli.ids("running").await?.pop())).await?;
    let (short, worker) = (id.chars().skip(2).take(6).collect::<String>(), model.puppet(&worker_session(&id)));
    let following = start(&["ticket", "logs", &short, "--follow"])?;
    worker.answer(stock::report(&id, "blocked", "How short?")).await?;
    let added = adding.wait_with_output().await?;
    assert_eq!(
        (added.status.code(), &serde_json::from_slice::<Value>(&added.stdout)?["summary"]),
        (Some(3), &json!("How short?"))
    );
    assert_eq!(cli.run(&["status"]).await?["questions"], json!([{ "ticket": id, "text": "How short?" }]));
    assert_eq!(cli.run(&["ticket", "list", "--waits-for", "answer"]).await?[0]["id"], id);

    cli.run(&["ticket", "send", &short, "Knee high"]).await?;
    let waiting = start(&["ticket", "wait", &short])?;
    worker.answer(stock::report(&id, "done", "Pruned")).await?;
    assert!(waiting.wait_with_output().await?.status.success());
    let lines = String::from_utf8(following.wait_with_output().await?.stdout)?;
    let kinds: Vec<_> =
        lines.lines().map(|line| string(&serde_json::from_str::<Value>(line)?["kind"])).collect::<Result<_>>()?;
    let mut reports = kinds.clone();
    reports.retain(|kind| kind.starts_with("report/"));
    assert_eq!(reports, ["report/blocked", "report/done"], "{kinds:?}");
    let script = String::from_utf8(cli.command().args(["completions", "bash"]).output().await?.stdout)?;
    assert_mentions(&script, &["complete -F _concierge", "--waits-for"]);
    Ok(())
}
