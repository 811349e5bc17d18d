//! What the parts share: a Harness with the baselines' plugin, a Source, and its events.

use std::path::Path;

use anyhow::{Result, ensure};
use concierge_testkit::{Builder, Harness, Model, eventually, package, paths, process};
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

pub const ENDPOINT: &str = "/concierge/webhook/bench";
pub const REQUEST: &str = "Rotate the staging key, and tell me which services had to be restarted for it.";
/// Parts of the names of variables that tell package managers how to reach their registries.
const PASSED_ON: [&str; 6] = ["CERT", "CA_BUNDLE", "PROXY", "PIP_", "NPM_CONFIG", "RUSTUP"];
const TOKEN: &str = "a-token-for-the-benchmark";

/// On the checkout's disk, because the temporary directory may be in memory.
pub fn folder() -> Result<TempDir> {
    Ok(tempfile::Builder::new().prefix("bench-").tempdir_in(paths::target())?)
}

/// Its home outlives it, so that it prints no logs at its end.
pub async fn harness(model: &Model, folder: &Path, config: Value) -> Result<Harness> {
    let baseline = paths::root().join("tests/benches/speed/baseline.mjs");
    let row = json!({"insert": [{"id": "baseline", "name": baseline}]});
    Harness::scripted(model).home(folder.to_owned()).config(config).row(row).start().await
}

/// One that finds the toolchains and registries of whoever runs the benchmark.
pub fn in_own_home(model: &Model, folder: &Path) -> Builder {
    let is_passed_on = |name: &str| name == "HOME" || PASSED_ON.iter().any(|part| name.to_uppercase().contains(part));
    let variables = std::env::vars().filter(|(name, _)| is_passed_on(name));
    variables.fold(Harness::scripted(model).home(folder.into()), |builder, (name, value)| builder.env(name, value))
}

/// Posts an event once the Source is served, and returns its Ticket.
pub async fn request(harness: &Harness, event: &str) -> Result<String> {
    eventually("the Source to take an event", async || {
        let post = harness.api().anonymous(Method::POST, ENDPOINT)?.header("content-type", "application/json");
        let answer: Value = post.body(event.to_owned()).send().await?.json().await.unwrap_or_default();
        Ok(answer["ticket_ids"][0].as_str().map(str::to_owned))
    })
    .await
}

/// Calls a route of `baseline.mjs`.
pub async fn baseline(harness: &Harness, path: &str) -> Result<Value> {
    Ok(harness
        .api()
        .anonymous(Method::POST, &format!("/baseline/{path}"))?
        .send()
        .await?
        .error_for_status()?
        .json()
        .await?)
}

pub fn command(home: &Path) -> Result<Command> {
    let mut command = Command::new(package::engine_in(&package::under_test()?));
    command.env("DSH_HOME", home).kill_on_drop(true);
    Ok(command)
}

pub async fn add_source(dsh_home: &Path, own: &[&str]) -> Result<()> {
    let flags = ["--id", "bench", "--endpoint", ENDPOINT, "--reply", "http://127.0.0.1:9/", "--token", TOKEN];
    let more = ["--allow", "alice", "--listen", "ops=all", "--rate", "0", "--replace"];
    let added = command(dsh_home)?.args(["source", "add"]).args(flags).args(more).args(own).output().await?;
    ensure!(added.status.success(), "{}", String::from_utf8_lossy(&added.stderr));
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Traffic {
    /// A mention on a new Thread.
    Requests,
    /// A listed person's unaddressed message, which waits for the assessor.
    Chatter,
    /// A stranger's message.
    Refused,
}

impl Traffic {
    pub const ALL: [Self; 3] = [Self::Requests, Self::Chatter, Self::Refused];

    pub fn name(self) -> &'static str {
        match self {
            Self::Requests => "each event opens a Ticket",
            Self::Chatter => "each event is queued for the assessor",
            Self::Refused => "each event is stored as filtered",
        }
    }

    pub fn status(self) -> u64 {
        if matches!(self, Self::Refused) { 200 } else { 202 }
    }

    /// Its id is random, as a UUID is, which is the hard case for an index.
    pub fn event(self) -> String {
        let sender = if matches!(self, Self::Refused) { "mallory" } else { "alice" };
        let (id, mentions) = (fastrand::u64(..), matches!(self, Self::Requests));
        format!(
            r#"{{"id":"{id:x}","conversation":"ops","sender":"{sender}","text":"{REQUEST}","mentions":{mentions},"token":"{TOKEN}"}}"#
        )
    }
}

pub fn sh(directory: &Path, script: &str) -> Result<String> {
    let mut shell = std::process::Command::new("sh");
    process::output(shell.args(["-ec", script]).current_dir(directory).env("GIT_CONFIG_GLOBAL", "/dev/null"))
}

/// Makes a repository whose one commit has the empty files `1` to `1000`.
pub fn thousand_files(directory: &Path) -> Result<()> {
    let identity = "git config user.name Bench; git config user.email bench@localhost";
    let script = format!("git init -qb main; {identity}; seq 1000 | xargs touch; git add -A; git commit -qm Begin");
    sh(directory, &script).map(drop)
}
