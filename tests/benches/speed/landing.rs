//! Landing ten results that are ready: the time if all are good, and the number of checks if one is bad.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use concierge_testkit::{Harness, Model, Reply, Request, eventually_within, stock};
use serde_json::json;

use crate::figures::{Target, plain, ratio};
use crate::rig::{self, sh};

const RESULTS: usize = 10;
const SLOW_CHECK: &str = "sleep 5";
/// The file of the result that fails on the moved base. No place among ten takes more halvings to find than the fourth.
const BAD: &str = "second-4";
/// Gets a line for each counted check. It lies with the check tree's caches, which outlast a check.
const RUNS: &str = ".git/concierge/runs";
const PATIENCE: Duration = Duration::from_mins(10);

pub async fn measure() -> Result<()> {
    let (folder, home) = (rig::folder()?, rig::folder()?);
    let repository = folder.path();
    rig::thousand_files(repository)?;
    // The check takes time, or is counted, only once the base has moved. So the workers' own checks cost nothing.
    let check =
        format!("if test -e slow; then {SLOW_CHECK}; fi\nif test -e strict; then echo >> {RUNS}; test ! -e {BAD}; fi");
    let config = json!({"projects": {"site": {"path": repository, "check": check}}, "concurrency": RESULTS});
    let model = Model::start(async |request| worker(&request)).await?;
    let harness = rig::harness(&model, home.path(), config).await?;
    ten_good(&harness, repository).await?;
    one_bad(&harness, repository).await
}

/// Adds the file that its task names. A worker for the merge queue never answers, so it causes no check.
fn worker(request: &Request) -> Reply {
    let brief = request.brief().unwrap_or_default();
    let file = brief["task"].as_str().unwrap_or_default();
    match (request.ticket_id(), request.results.len()) {
        _ if brief["project"]["merge_base_with"].is_string() => Reply::Hold,
        (Some(_), 0) => Reply::bash(&format!("touch {file}; git add -A; git commit -qm Work")),
        (Some(ticket), 1) => stock::report(ticket, "done", "Done."),
        _ => Reply::text("Noted."),
    }
}

async fn ten_good(harness: &Harness, repository: &Path) -> Result<()> {
    let tickets = ready_results(harness, "first").await?;
    sh(repository, "touch slow; git add -A; git commit -qm Move")?;
    let start = Instant::now();
    land(harness, &tickets).await?;
    wait_for_files(repository, "first", RESULTS).await?;
    let landing = start.elapsed();

    let start = Instant::now();
    sh(repository, SLOW_CHECK)?;
    let checks = start.elapsed() * RESULTS as u32;
    let what = "Landing ten good results, against ten runs of the check";
    ratio(what, landing.as_secs_f64(), checks.as_secs_f64(), "s", Target::AtMost(0.3));
    Ok(())
}

async fn one_bad(harness: &Harness, repository: &Path) -> Result<()> {
    sh(repository, "git rm -q slow; git commit -qm Quick")?;
    let tickets = ready_results(harness, "second").await?;
    sh(repository, "touch strict; git add -A; git commit -qm Move")?;
    let runs = harness.worker_dir("check.site.1").join(RUNS);
    fs::write(&runs, "Runs:")?;
    // The pause makes all ten one batch, although this check is quick.
    harness.cli().run(&["pause"]).await?;
    land(harness, &tickets).await?;
    harness.cli().run(&["resume"]).await?;
    wait_for_files(repository, "second", RESULTS - 1).await?;
    let noted = fs::read_to_string(runs)?;
    let checks =
        noted.strip_prefix("Runs:").context("the check tree was made anew, and lost the count")?.lines().count();
    plain("Checks to land nine results and find the bad one among ten", checks as f64, "checks", Some(7.0));
    Ok(())
}

/// Returns the Tickets of ten results, each of which adds one file whose name begins with `prefix`.
async fn ready_results(harness: &Harness, prefix: &str) -> Result<Vec<String>> {
    let cli = harness.cli();
    let mut tickets = Vec::new();
    for number in 1..=RESULTS {
        let added = cli.run(&["ticket", "add", &format!("{prefix}-{number}"), "--project", "site"]).await?;
        tickets.push(added["ticket_id"].as_str().context("no Ticket")?.to_owned());
    }
    for ticket in &tickets {
        cli.reaches(ticket, "done").await?;
    }
    Ok(tickets)
}

async fn land(harness: &Harness, tickets: &[String]) -> Result<()> {
    for ticket in tickets {
        harness.cli().run(&["ticket", "land", ticket]).await?;
    }
    Ok(())
}

async fn wait_for_files(repository: &Path, prefix: &str, count: usize) -> Result<()> {
    eventually_within(PATIENCE, "the results to land", async || {
        let files = sh(repository, "git ls-tree --name-only main")?;
        Ok((files.lines().filter(|file| file.starts_with(prefix)).count() == count).then_some(()))
    })
    .await
}
