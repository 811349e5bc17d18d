//! `cargo xtask git-install`: the plugin, installed from a git URL and built by `prepare`, lands a change.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use concierge_testkit::{Harness, Model, package, paths, process};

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
    harness.follow_the_guide().await?;
    harness.stop().await?;
    println!("The plugin installed from git, and landed a change.");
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
