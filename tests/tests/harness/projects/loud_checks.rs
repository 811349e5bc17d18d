//! A check that prints, and a commit that adds, more than the engine may hold.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use concierge_testkit::process;
use serde_json::json;

use super::{Folder, Scene};
use crate::support::*;

/// The most memory that the process has had, in MB.
fn peak(pid: u32) -> Result<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak is listed")?;
    Ok(line.trim_end_matches("kB").trim().parse::<u64>()? / 1_000)
}

#[tokio::test]
async fn a_hundred_megabytes_are_logged_in_little_memory() -> Result<()> {
    let folder = Folder::new()?;
    // Half of it is lines, and half is one line.
    let noise = "{ yes 'a line of the log' || :; } | head -c 50000000; head -c 50000000 /dev/zero | tr '\\0' x";
    let check = format!("if test -e loud; then {noise}; echo; echo the cause; false; fi");
    let path = folder.repository("site", "touch page")?;
    let harness = folder.harness(json!({"projects": {"site": {"path": path, "check": check}}})).await?;
    let scene = Scene::start(folder, harness).await?;
    let engine = scene.harness.engine_pid()?.context("no engine")?;
    process::run(Command::new("prlimit").args(["--data=256000000", "--pid", &engine.to_string()]))?;

    let worker = scene.file(json!({"text": "Be loud", "project": "site"})).await?;
    worker.commit("head -c 40000000 /dev/zero > loud").await?;
    let before = peak(engine)?;
    worker.claim().await?;
    let has_heard = async || Ok(scene.harness.cli().show(&worker.ticket).await?.to_string().contains("sent-back"));
    concierge_testkit::until("the check to end", async || {
        anyhow::ensure!(scene.harness.engine_pid()? == Some(engine), "the engine has died");
        has_heard().await
    })
    .await?;
    let (news, after) = (worker.news().await?, peak(engine)?);
    eprintln!("the engine's peak was {before} MB before the check, and {after} MB after it");
    assert!(after < before + 30, "{before} MB, then {after} MB");
    assert_mentions(&news, &["try 1 of 3", "xxx\nthe cause"]);
    let log = news.split("Its whole log is ").nth(1).context("no log is named")?.trim();
    assert_eq!(fs::metadata(log)?.len(), 64_000_000);
    Ok(())
}
