//! From an ask to `main` with an instant worker and check, against the same change made by a script.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use concierge_testkit::{Harness, Model, Reply, Request, stock, until};
use serde_json::json;

use crate::figures::{Samples, Target, ratio};
use crate::rig::{self, sh};

/// Makes 200 folders, each with 50 text files of 2 kB.
const REPOSITORY: &str = "git init -qb main; git config user.name Bench; git config user.email bench@localhost
    for folder in $(seq 200); do mkdir $folder; head -c 75000 /dev/urandom | base64 -w 0 | split -b 2000 - $folder/; done
    git config gc.auto 0; git add -A; git commit -qm Sources; git repack -qd";
/// They follow a first round, which makes the check tree and opens the first sandbox.
const ROUNDS: usize = 9;
const PATIENCE: Duration = Duration::from_mins(2);

pub async fn measure() -> Result<()> {
    let (folder, home) = (rig::folder()?, rig::folder()?);
    let project = folder.path().join("project");
    fs::create_dir(&project)?;
    sh(&project, REPOSITORY)?;
    let model = Model::start(async |request| reply(&request)).await?;
    let config = json!({"projects": {"large": {"path": project, "check": "true", "land": "auto"}}});
    let harness = rig::harness(&model, home.path(), config).await?;

    let (mut ours, mut baseline) = (Samples::default(), Samples::default());
    for round in 0..=ROUNDS {
        // The two take turns at going first, and neither pays for writing the other's files to disk.
        for is_ours in [round % 2 == 0, round % 2 != 0] {
            sh(&project, "sync")?;
            if is_ours {
                ours.0.push(by_ticket(&harness, &project, round).await?);
            } else {
                baseline.0.push(by_script(&project, round)?);
            }
        }
    }
    let [first, its_baseline] = [&mut ours, &mut baseline].map(|samples| samples.0.remove(0).as_secs_f64() * 1000.0);
    let what = "From an ask to `main`, on 10,000 files";
    ratio(&format!("{what}: the first"), first, its_baseline, "ms", Target::None);
    ratio(&format!("{what} (p50)"), ours.percentile(50), baseline.percentile(50), "ms", Target::AtMost(3.0));
    Ok(())
}

fn change(file: &str) -> String {
    format!("echo Done > {file}; git add {file}; git commit -qm Work")
}

fn reply(request: &Request) -> Reply {
    match (request.ticket_id(), request.results.len()) {
        (Some(ticket), 0) => Reply::bash(&change(ticket)),
        (Some(ticket), 1) => stock::report(ticket, "done", "Done."),
        _ => Reply::text("Noted."),
    }
}

/// Returns once the clone has been removed, so that the clean-up does not slow what is timed next.
async fn by_ticket(harness: &Harness, project: &Path, round: usize) -> Result<Duration> {
    // The ref's file is watched, since a process for each look would take the processor from the work.
    let main = || fs::read(project.join(".git/refs/heads/main"));
    let (before, start) = (main()?, Instant::now());
    let added = harness.cli().run(&["ticket", "add", &format!("Add file {round}"), "--project", "large"]).await?;
    let ticket = added["ticket_id"].as_str().context("no Ticket")?;
    while main()? == before {
        ensure!(start.elapsed() < PATIENCE, "it has not landed: {}", harness.cli().show(ticket).await?);
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    let time = start.elapsed();
    ensure!(project.join(ticket).exists(), "`main` lacks the change");
    // The clone has a longer name while it is being removed.
    let is_clone = |entry: fs::DirEntry| entry.file_name().to_string_lossy().ends_with(ticket);
    let folder = harness.worker_dir(ticket).with_file_name("");
    until("the clean-up", async || Ok(!fs::read_dir(&folder)?.flatten().any(is_clone))).await?;
    Ok(time)
}

fn by_script(project: &Path, round: usize) -> Result<Duration> {
    let (name, start) = (format!("script-{round}"), Instant::now());
    sh(project, &format!("git worktree add -qb {name} ../tree; (cd ../tree; {}); git merge -q {name}", change(&name)))?;
    let time = start.elapsed();
    sh(project, &format!("git worktree remove ../tree; git branch -qd {name}"))?;
    Ok(time)
}
