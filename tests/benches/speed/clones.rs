//! What a further clone of a large repository costs, in the real Harness and its sandbox, against `git worktree add`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use concierge_testkit::{Harness, Model, Reply, process, stock, worker_session};
use serde_json::json;

use crate::figures::{Samples, Target, ratio};
use crate::rig::{self, sh};

const FILES: usize = 10_000;
const FILE_BYTES: usize = 2_000;
/// Each replaces one asset that cannot be compressed.
const COMMITS: usize = 500;
const ASSET_BYTES: usize = 1_000_000;
const ROUNDS: usize = 15;

pub async fn measure() -> Result<()> {
    let folder = rig::folder()?;
    let (project, home) = (folder.path().join("project"), rig::folder()?);
    make_project(&project)?;
    let model = Model::start(async |request| match request.ticket_id() {
        Some(_) => Reply::Hold,
        None => stock::router(&request),
    })
    .await?;
    let harness = rig::harness(&model, home.path(), json!({"projects": {"large": {"path": project}}})).await?;
    clone(&harness, &model).await?;

    let (mut ours, mut baseline) = (Samples::default(), Samples::default());
    let workers = harness.state_dir().join("agent");
    let before = megabytes(&[&project, &workers])?;
    for round in 0..ROUNDS {
        // The two take turns at going first, and neither pays for writing the other's files to disk.
        for is_ours in [round % 2 == 0, round % 2 != 0] {
            sh(&project, "sync")?;
            if is_ours {
                ours.0.push(clone(&harness, &model).await?);
            } else {
                let start = Instant::now();
                sh(&project, &format!("git worktree add -q --detach ../tree-{round}"))?;
                baseline.0.push(start.elapsed());
            }
        }
    }
    fs::remove_dir_all(project.join(".git/worktrees"))?;
    let each = (megabytes(&[&project, &workers])? - before) / ROUNDS as f64;
    ratio("A further clone's time (p50)", ours.percentile(50), baseline.percentile(50), "ms", Target::AtMost(2.0));
    ratio("Its room on disk", each, megabytes(&[&project.join(".git/objects")])?, "MB", Target::AtMost(0.1));
    Ok(())
}

/// From the Ticket's start to the commit that says that its clone is there.
async fn clone(harness: &Harness, model: &Model) -> Result<Duration> {
    let cli = harness.cli();
    let added = cli.run(&["ticket", "add", rig::REQUEST, "--project", "large"]).await?;
    let ticket = added["ticket_id"].as_str().context("no Ticket")?;
    model.puppet(&worker_session(ticket)).request().await?;
    let shown = cli.show(ticket).await?;
    cli.run(&["ticket", "cancel", ticket]).await?;
    let at = |kind: &str| shown["log"].as_array()?.iter().find(|entry| entry["kind"] == kind)?["at"].as_u64();
    let (started, cloned) = at("ticket/started").zip(at("project/cloned")).context("it was not cloned")?;
    Ok(Duration::from_millis(cloned - started))
}

fn make_project(project: &Path) -> Result<()> {
    for number in 0..FILES {
        let folder = project.join(format!("src/{}", number % 200));
        let text: String = (0..FILE_BYTES).map(|at| if at % 60 == 59 { '\n' } else { fastrand::lowercase() }).collect();
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{number}.txt")), text)?;
    }
    let script = format!(
        "git init -qb main; git config user.name Bench; git config user.email bench@localhost; git config gc.auto 0
        git add -A; git commit -qm Sources
        for number in $(seq {COMMITS}); do
            printf 'commit refs/heads/main\\ncommitter Bench <bench@localhost> 1 +0000\\ndata 0\\n'
            [ $number != 1 ] || echo 'from refs/heads/main^0'
            printf 'M 644 inline asset\\ndata {ASSET_BYTES}\\n'; head -c {ASSET_BYTES} /dev/urandom; echo
        done | git -c pack.compression=0 fast-import --quiet --big-file-threshold=1k
        git reset -q --hard; git repack -qd"
    );
    sh(project, &script).map(drop)
}

/// `du` counts a file with several links once.
pub fn megabytes(folders: &[&Path]) -> Result<f64> {
    let printed = process::output(Command::new("du").arg("-skc").args(folders))?;
    let total = printed.lines().last().and_then(|line| line.split('\t').next()).context("du printed nothing")?;
    Ok(total.parse::<f64>()? * 1024.0 / 1e6)
}
