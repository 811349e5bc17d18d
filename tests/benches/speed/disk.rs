//! What 100 landed Tickets on a Node project leave behind, with `cleanUp` on and off.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use concierge_testkit::{Model, Reply, Request, eventually_within, paths, stock};
use serde_json::json;

use crate::clones::megabytes;
use crate::figures::{Target, plain, ratio};
use crate::rig::{self, sh};

const TICKETS: usize = 100;
/// One of this repository's own dependencies. The project installs it from a tarball, so no network is measured.
const PACKAGE: &str = "prettier";
const NPM_FLAGS: &str = "--offline --no-audit --no-fund --no-update-notifier";
const PATIENCE: Duration = Duration::from_mins(10);

struct Left {
    megabytes: f64,
    branches: usize,
}

pub async fn measure() -> Result<()> {
    let (cleaned, kept) = tokio::try_join!(land_all(true), land_all(false))?;
    let what = "The state directory after 100 landed Tickets, against `cleanUp: false`";
    ratio(what, cleaned.megabytes, kept.megabytes, "MB", Target::AtMost(0.1));
    plain("Our branches that are left", cleaned.branches as f64, "branches", Some(0.0));
    plain("The same with `cleanUp: false`", kept.branches as f64, "branches", None);
    Ok(())
}

async fn land_all(cleans_up: bool) -> Result<Left> {
    let (folder, home) = (rig::folder()?, rig::folder()?);
    let repository = folder.path();
    make_project(repository)?;
    let project = json!({"path": repository, "setup": format!("npm ci {NPM_FLAGS}")});
    let model = Model::start(async |request| worker(&request)).await?;
    let harness =
        rig::harness(&model, home.path(), json!({"projects": {"site": project}, "cleanUp": cleans_up})).await?;
    let cli = harness.cli();
    for number in 0..TICKETS {
        let added = cli.run(&["ticket", "add", &format!("page-{number}"), "--project", "site"]).await?;
        cli.run(&["ticket", "land", added["ticket_id"].as_str().context("no Ticket")?]).await?;
    }
    let count = |command: &str| sh(repository, command).map(|listed| listed.lines().count());
    eventually_within(PATIENCE, "the results to land", async || {
        Ok((count("git rev-list main")? > TICKETS).then_some(()))
    })
    .await?;
    let branches = || count("git for-each-ref refs/heads/concierge");
    if cleans_up {
        // A branch that stays is a figure to print, and no failure of the benchmark.
        let all_gone = async || Ok((branches()? == 0).then_some(()));
        eventually_within(Duration::from_secs(30), "the branches to go", all_gone).await.ok();
    }
    Ok(Left { megabytes: megabytes(&[&harness.state_dir()])?, branches: branches()? })
}

/// Adds the file that its task names.
fn worker(request: &Request) -> Reply {
    let brief = request.brief().unwrap_or_default();
    let file = brief["task"].as_str().unwrap_or_default();
    match (request.ticket_id(), request.results.len()) {
        (Some(_), 0) => Reply::bash(&format!("touch {file}; git add -A; git commit -qm Work")),
        (Some(ticket), 1) => stock::report(ticket, "done", "Done."),
        _ => Reply::text("Noted."),
    }
}

fn make_project(repository: &Path) -> Result<()> {
    let manifest = json!({"name": "site", "dependencies": {(PACKAGE): "file:package.tgz"}});
    let script = format!(
        "git init -qb main; git config user.name Bench; git config user.email bench@localhost
        tar -czhf package.tgz -C '{}' {PACKAGE}; echo '{manifest}' > package.json; echo node_modules > .gitignore
        npm install --package-lock-only --cache .git/npm {NPM_FLAGS}; git add -A; git commit -qm Begin",
        paths::root().join("node_modules").display()
    );
    sh(repository, &script).map(drop)
}
