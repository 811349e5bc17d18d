//! The command line, from inside a project's folder. This scenario shares the boot of `landing`.

use std::process::Stdio;

use anyhow::{Context, Result};
use concierge_testkit::until;
use serde_json::{Value, json};

use super::results::text;
use super::{Folder, Scene};
use crate::support::*;

pub const PROJECT: &str = "daily";

/// Its `setup` in a Ticket's clone prints a line, and then waits for the test.
pub fn project(folder: &Folder) -> Result<Value> {
    let path = folder.repository(PROJECT, "mkdir src; echo Hello > src/page; echo go > .gitignore")?;
    let setup = "echo Installing; case $PWD in */t-*) until [ -e go ]; do sleep 0.1; done;; esac";
    Ok(json!({"path": path, "setup": setup, "check": "test -e src/page"}))
}

pub async fn one_command_files_and_lands(scene: &Scene) -> Result<()> {
    let cli = scene.harness.cli();
    let add = async |flags: &[&str]| {
        let inside = scene.folder.at(PROJECT).join("src");
        let added =
            cli.command().current_dir(inside).args(["ticket", "add", "Greet politely"]).args(flags).output().await?;
        let id = string(&serde_json::from_slice::<Value>(&added.stdout)?["ticket_id"])?;
        anyhow::Ok((id, String::from_utf8(added.stderr)?))
    };
    let (id, said) = add(&["--land"]).await?;
    assert_mentions(&said, &["project daily", "--no-project"]);

    let followed = scene.folder.at("followed");
    let file = Stdio::from(std::fs::File::create(&followed)?);
    let mut following = cli.command().args(["ticket", "logs", &id, "--follow"]).stdout(file).spawn()?;
    until("the output of setup", async || Ok(std::fs::read_to_string(&followed)?.contains(r#""line":"Installing""#)))
        .await?;
    std::fs::write(scene.harness.worker_dir(&id).join("go"), "")?;
    let worker = scene.worker(&id);
    worker.commit("echo Please >> src/page").await?;
    worker.claim().await?;
    assert_eq!(cli.run(&["ticket", "wait", &id]).await?["ticket"]["state"], "landed");
    assert_eq!(cli.run(&["ticket", "land", &id, "--wait"]).await?["ticket"]["state"], "landed");
    assert!(following.wait().await?.success());

    let found = cli.run(&["ticket", "list", "--status", "landed", "--search", "politely", "--since", "1d"]).await?;
    assert_eq!((&found[0]["id"], found.get(1)), (&json!(id), None));
    assert_mentions(&text(scene, &["diff", &id, "--stat"]).await?, &["+1 -0  src/page"]);
    let port = scene.harness.api().login_url()?.port().context("no port")?;
    assert_eq!(text(scene, &["open", &id]).await?.trim(), format!("http://127.0.0.1:{port}/#concierge/{id}"));
    assert_mentions(&cli.failure(&["ticket", "send", &id, "More"]).await?, &[&format!("--continues {id}")]);

    let (first, _) = add(&["--no-project", "--not-before", "2h"]).await?;
    let (second, _) = add(&["--not-before", "2h"]).await?;
    assert_mentions(&cli.failure(&["ticket", "cancel", &first, "t-missing", &second]).await?, &["t-missing"]);
    assert_eq!(cli.reaches(&first, "cancelled").await?["project"], Value::Null);
    assert_eq!(cli.reaches(&second, "cancelled").await?["project"], PROJECT);
    Ok(())
}
