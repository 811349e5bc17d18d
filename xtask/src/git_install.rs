//! `cargo xtask git-install`: the plugin, installed from a git URL and built by `prepare`, runs the main job.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use concierge_testkit::stock::RESULT_FILE;
use concierge_testkit::{Harness, Model, package, paths, process};

const REQUEST: &str = "Write a haiku about git";

pub async fn check() -> Result<()> {
    println!("==> Install from git");
    let repository = tempfile::tempdir()?;
    snapshot(repository.path())?;
    let url = format!("git+file://{}", repository.path().display());
    let mut harness = Harness::scripted(&Model::stock().await?).without_plugin()?;
    process::run(
        harness
            .manage_plugins()?
            .args(["add", &format!("--allow-build={}@{url}", package::NAME), &format!("{url}#path:/crates/app/plugin")])
            // The dependencies are then compiled once, for this and for `pack`.
            .env("CARGO_TARGET_DIR", paths::target()),
    )?;

    ensure!(harness.plugin_dir().join("client.js").exists(), "`prepare` did not bundle the panel");
    harness.start().await?;
    let router = harness.create_router("operator").await?;
    router.converse(REQUEST).await?;
    let tickets = harness.cli().tickets().await?;
    let ticket = tickets.first().and_then(|ticket| ticket["id"].as_str()).context("the Router filed no Ticket")?;
    router.hears(ticket, "done").await?;
    ensure!(harness.worker_file(ticket, RESULT_FILE)?.trim() == REQUEST, "the worker's file is wrong");
    harness.cli().run(&["doctor"]).await?;
    harness.stop().await?;
    println!("The plugin installed from git, and ran a request.");
    Ok(())
}

/// Commits the checkout as it is now, saved or not, to a new repository.
fn snapshot(repository: &Path) -> Result<()> {
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env("GIT_DIR", repository).env("GIT_WORK_TREE", paths::root()).current_dir(paths::root());
        git.args(["-c", "user.name=xtask", "-c", "user.email=xtask@localhost", "-c", "commit.gpgSign=false"]);
        process::run(git.args(arguments))
    };
    process::run(Command::new("git").args(["init", "--quiet", "--bare"]).arg(repository))?;
    git(&["add", "--all"])?;
    git(&["commit", "--quiet", "--no-verify", "--message=Snapshot"])
}
