//! A state directory that really runs out of space: a small tmpfs, mounted for the Harness alone.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::Result;
use concierge_testkit::{Harness, Reply, process, stock, until, worker_session};
use serde_json::json;

use crate::support::*;

const MOUNT_AND_RUN: &str =
    r#"mkdir -p "$DSH_HOME/dsh-concierge" && mount -t tmpfs -o size=16m small "$DSH_HOME/dsh-concierge" && exec "$@""#;
const LAUNCHER: [&str; 7] = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT_AND_RUN, "sh"];

#[tokio::test]
async fn calls_are_refused_while_it_is_full_and_nothing_is_lost() -> Result<()> {
    let model = puppet_workers().await?;
    let unlimited = json!({ "ticketTokenBudget": 0, "dailyTokenBudget": 0 });
    let harness = Harness::scripted(&model).config(unlimited).launcher(LAUNCHER).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let (ticket, worker) = hire(&model, &router, "Paint the fence").await?;
    let tools = open_desk(&harness, &model).await?;
    let limited = json!({ "text": "Rake the leaves", "budget_tokens": 10_000 });
    let budgeted = string(&tools.call("superagent_ask", limited).await?.json()?["ticket_id"])?;
    let budgeted_worker = model.puppet(&worker_session(&budgeted));
    budgeted_worker.request().await?;
    let engine = harness.engine_pid()?;

    let as_harness_sees = format!("/proc/{}/root{}", harness.pid()?, harness.state_dir().display());
    let filler = Path::new(&as_harness_sees).join("filler");
    // The bound protects the real disk, should the mount ever be missing.
    let filled = io::copy(&mut io::Read::take(io::repeat(0), 32 << 20), &mut File::create(&filler)?);
    assert_eq!(filled.unwrap_err().kind(), ErrorKind::StorageFull);

    let ask = json!({ "text": "Mow the lawn" });
    let done = json!({ "ticket_id": ticket, "state": "done", "summary": "Painted" });
    assert_mentions(tools.call("superagent_ask", ask.clone()).await?.refusal()?, &["disk is full"]);
    assert_mentions(worker.call("superagent_report", done).await?.refusal()?, &["disk is full"]);
    assert_mentions(&tools.read(&format!("ticket:{ticket}")).await?, &["running"]);

    // Its spend cannot be stored, so the worker that has a budget makes no further call.
    let budgeted_session = harness.session(&worker_session(&budgeted));
    budgeted_worker.answer(Reply::bash("true")).await?;
    until("its turn to end", async || Ok(budgeted_session.turns().await?.iter().all(|turn| turn.end.is_some())))
        .await?;
    assert_eq!(model.requests_from(budgeted_session.id()).len(), 1);

    fs::remove_file(filler)?;
    budgeted_worker.request().await?;
    worker.answer(stock::report(&ticket, "done", "Painted")).await?;
    router.hears(&ticket, "done").await?;
    assert_eq!(router.notices().await?.len(), 1);
    let accepted = tools.call("superagent_ask", ask).await?.json()?;
    assert_eq!(accepted["routed"], "new-ticket");
    assert_eq!(accepted["overview"]["open"].as_array().unwrap().len(), 2, "the refused ask left nothing behind");
    assert_eq!(harness.engine_pid()?, engine);
    Ok(())
}

/// Runs the command line where it sees that disk. Returns whether it succeeded, and what it printed.
async fn cli(harness: &Harness, arguments: &[&str]) -> Result<(bool, String)> {
    let mut command = tokio::process::Command::new("nsenter");
    command.args(["--preserve-credentials", "--user", "--mount", "--target", &harness.pid()?.to_string()]);
    let output = command.arg(harness.state_dir().join("concierge")).args(arguments).output().await?;
    Ok((output.status.success(), String::from_utf8([output.stdout, output.stderr].concat())?))
}

#[tokio::test]
async fn a_low_disk_holds_new_clones_and_the_command_line_says_when_it_is_full() -> Result<()> {
    let model = puppet_workers().await?;
    let mut harness = Harness::scripted(&model).launcher(LAUNCHER).install()?;
    let script = "git init -q -b main && git -c user.name=a -c user.email=a@localhost commit -q --allow-empty -m Start";
    process::run(std::process::Command::new("sh").args(["-c", script]).current_dir(harness.workspace()))?;
    harness.configure(json!({"projects": {"site": {"path": harness.workspace()}}}))?;
    harness.start().await?;
    let says = async |arguments: &[&str], words: &str| {
        until(&format!("{arguments:?} to say {words:?}"), async || {
            Ok(cli(&harness, arguments).await?.1.contains(words))
        })
        .await
    };
    says(&["status"], r#""alerts": []"#).await?;

    let filler = format!("/proc/{}/root{}/filler", harness.pid()?, harness.state_dir().display());
    let mut file = File::create(&filler)?;
    let filled = io::copy(&mut io::Read::take(io::repeat(0), 32 << 20), &mut file);
    assert_eq!(filled.unwrap_err().kind(), ErrorKind::StorageFull);
    let (is_well, findings) = cli(&harness, &["doctor"]).await?;
    assert!(!is_well && findings.contains("is full"), "{findings}");
    assert_mentions(&cli(&harness, &["status"]).await?.1, &["is full", "concierge gc"]);

    // That leaves less than a tenth of it.
    file.set_len(file.metadata()?.len() - 1_500_000)?;
    drop(file);
    let add = async |arguments: &[&str]| {
        let (_, answer) = cli(&harness, &[&["ticket", "add"], arguments].concat()).await?;
        string(&serde_json::from_str::<serde_json::Value>(&answer)?["ticket_id"])
    };
    let (cloning, plain) = (add(&["Paint the site", "--project", "site"]).await?, add(&["Write a poem"]).await?);
    model.puppet(&worker_session(&plain)).request().await?;
    says(&["ticket", "show", &cloning], "\"disk\"").await?;
    says(&["status"], "New clones wait").await?;

    fs::remove_file(filler)?;
    model.puppet(&worker_session(&cloning)).request().await?;
    says(&["status"], r#""alerts": []"#).await
}

#[tokio::test]
async fn with_no_engine_the_command_line_says_that_too() -> Result<()> {
    let model = stock_workers().await?;
    let harness = Harness::scripted(&model).install()?;
    let script = r#"mount -t tmpfs -o size=4m small "$CONCIERGE_STATE_DIR" && "$0" status >/dev/null || exit
        head -c 8000000 /dev/zero >"$CONCIERGE_STATE_DIR/filler" 2>/dev/null
        "$0" doctor && exit; "$0" status 2>&1"#;
    let mut command = tokio::process::Command::new("unshare");
    command
        .args(["--map-root-user", "--mount", "sh", "-c", script])
        .arg(harness.cli().command().as_std().get_program());
    let printed = String::from_utf8(command.env("CONCIERGE_STATE_DIR", harness.workspace()).output().await?.stdout)?;
    assert_eq!(printed.matches("is full").count(), 2, "{printed}");
    Ok(())
}
