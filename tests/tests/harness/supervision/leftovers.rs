//! With no sandbox, what a worker starts still ends with its round, and nothing else does.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use concierge_testkit::process::{self, is_alive};
use concierge_testkit::{Harness, Model, Puppet, Reply, eventually, paths, stock, until, worker_session};
use serde_json::json;

use super::held;
use crate::support::*;

/// A command that runs for as long as this test does.
fn lasting() -> String {
    format!("sh -c 'while kill -0 {}; do sleep 1; done'", std::process::id())
}

/// Returns the id of a process that the command leaves behind.
async fn leave_behind(session: &Puppet) -> Result<u32> {
    let result = session.bash(&format!("nohup {} >/dev/null 2>&1 & echo $!", lasting())).await?;
    Ok(result.text.trim().parse()?)
}

async fn ends(process: u32) -> Result<()> {
    until("the process to end", async || Ok(!is_alive(process)?)).await
}

#[tokio::test]
async fn unconfined_commands_end_with_their_round() -> Result<()> {
    let (model, permission) = (puppet_workers().await?, "danger-full-access");
    let project = tempfile::tempdir_in(paths::scratch()?)?;
    let check = format!("nohup {} >/dev/null 2>&1 & echo $! > '{}/pid'", lasting(), project.path().display());
    let projects = json!({ "site": { "path": project.path(), "check": check } });
    let builder = Harness::scripted(&model).config(json!({ "workerPermission": permission, "projects": projects }));
    let mut harness = builder.env("DSH_PERMISSION_MODE", permission).start().await?;
    let router = harness.create_router(OPERATOR).await?;
    let operators = leave_behind(&open_desk(&harness, &model).await?).await?;
    scenario(in_a_check(&harness, &model, project.path())).await?;
    let (short, finisher) = hire(&model, &router, "Paint the fence").await?;
    let (long, worker) = hire(&model, &router, "Mow the lawn").await?;

    let neighbours = scenario(with_the_ticket_and_its_subagents(&harness, &model, &short, &finisher, &worker)).await?;
    scenario(with_the_harness_and_not_with_the_engine(&mut harness, &long, &worker, neighbours)).await?;
    scenario(at_the_next_start_if_nobody_was_left(&mut harness, &worker)).await?;
    scenario(in_a_session_that_the_harness_loaded(&harness, &model, &long)).await?;
    assert!(is_alive(operators)?);
    Ok(())
}

async fn with_the_ticket_and_its_subagents(
    harness: &Harness,
    model: &Model,
    short: &str,
    finisher: &Puppet,
    worker: &Puppet,
) -> Result<u32> {
    finisher.call("subagent", json!({ "description": "Assist", "prompt": "Help with the fence" })).await?;
    let subagent = eventually("the worker's subagent", async || {
        let sessions = harness.api().sessions().await?;
        let child = sessions.iter().find(|session| session["parentSessionId"] == worker_session(short));
        child.map(|child| string(&child["sessionId"])).transpose()
    })
    .await?;
    let (own, delegated) = (leave_behind(finisher).await?, leave_behind(&model.puppet(&subagent)).await?);
    let neighbours = leave_behind(worker).await?;
    assert!(is_alive(own)? && is_alive(delegated)?, "they last while the round does");
    finisher.answer(stock::report(short, "done", "Painted")).await?;
    ends(own).await?;
    ends(delegated).await?;
    Ok(neighbours)
}

async fn with_the_harness_and_not_with_the_engine(
    harness: &mut Harness,
    long: &str,
    worker: &Puppet,
    neighbours: u32,
) -> Result<()> {
    let cli = harness.cli();
    // The worker outlives its engine, and so does what it has started.
    harness.kill_engine().await?;
    until("the next round", async || Ok(cli.show(long).await?["ticket"]["rounds"] == 2)).await?;
    assert!(is_alive(neighbours)?);

    worker.answer(Reply::bash(&format!("echo $$ > pid; exec {}", lasting()))).await?;
    let pid_file = harness.worker_dir(long).join("pid");
    let under_way = eventually("the command to start", async || {
        Ok(fs::read_to_string(&pid_file).ok().and_then(|pid| pid.trim().parse().ok()))
    })
    .await?;
    harness.kill().await?;
    assert!(!is_alive(under_way)? && !is_alive(neighbours)?, "they end with the Harness");
    Ok(())
}

async fn at_the_next_start_if_nobody_was_left(harness: &mut Harness, worker: &Puppet) -> Result<()> {
    harness.start().await?;
    let orphan = leave_behind(worker).await?;
    harness.signal("STOP")?;
    harness.kill_engine().await?;
    harness.kill().await?;
    assert!(is_alive(orphan)?, "nobody was left to end it");
    harness.start().await?;
    worker.request().await?;
    assert!(!is_alive(orphan)?, "it ends before the worker goes on");
    Ok(())
}

async fn in_a_check(harness: &Harness, model: &Model, project: &Path) -> Result<()> {
    let commit = "git -c user.name=Tester -c user.email=tester@localhost commit -q --allow-empty -m Work";
    process::output(Command::new("sh").args(["-ec", &format!("git init -qb main; {commit}")]).current_dir(project))?;
    let added = harness.cli().run(&["ticket", "add", "Tend the site", "--project", "site"]).await?;
    let ticket = string(&added["ticket_id"])?;
    let worker = model.puppet(&worker_session(&ticket));
    worker.bash(&format!("touch page; git add page; {commit}")).await?;
    worker.answer(stock::report(&ticket, "done", "Tended")).await?;
    harness.cli().reaches(&ticket, "done").await?;
    assert!(!is_alive(fs::read_to_string(project.join("pid"))?.trim().parse()?)?, "it ends with the check");
    Ok(())
}

async fn in_a_session_that_the_harness_loaded(harness: &Harness, model: &Model, ticket: &str) -> Result<()> {
    let (cli, session) = (harness.cli(), harness.session(&worker_session(ticket)));
    let worker = model.puppet(session.id());
    cli.run(&["pause", ticket]).await?;
    held(&cli, ticket, "paused").await?;
    until("the worker to be unloaded", async || Ok(!session.is_loaded().await?)).await?;
    session.prompt("Start the server for me").await?;
    let asked_for = leave_behind(&worker).await?;
    worker.answer(Reply::text("It is up.")).await?;

    cli.run(&["resume", ticket]).await?;
    let left = leave_behind(&worker).await?;
    harness.set_enabled(false).await?;
    until("the worker's turn to be stopped", async || {
        Ok(session.turns().await?.last().is_some_and(|turn| turn.end.as_deref() == Some("aborted")))
    })
    .await?;
    ends(left).await?;
    assert!(is_alive(asked_for)?, "it belongs to no round");
    Ok(())
}
