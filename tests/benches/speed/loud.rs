//! The engine's peak memory while a check prints gigabytes.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use concierge_testkit::{Model, Reply, eventually_within, stock};
use serde_json::json;

use crate::figures::plain;
use crate::rig::{self, sh};

/// Half of it is short lines, and half is one line.
const CHECK: &str =
    r"{ yes 'a line of the log' || :; } | head -c 1500000000; head -c 1500000000 /dev/zero | tr '\0' x; echo; echo End";
const PATIENCE: Duration = Duration::from_mins(10);

pub async fn measure() -> Result<()> {
    let (folder, home) = (rig::folder()?, rig::folder()?);
    rig::thousand_files(folder.path())?;
    let model = Model::start(async |request| match (request.ticket_id(), request.results.len()) {
        (Some(_), 0) => Reply::bash("touch new; git add new; git commit -qm Work"),
        (Some(ticket), 1) => stock::report(ticket, "done", "Done."),
        _ => Reply::text("Noted."),
    })
    .await?;
    let config = json!({"projects": {"loud": {"path": folder.path(), "check": CHECK, "land": "auto"}}});
    let harness = rig::harness(&model, home.path(), config).await?;
    let cli = harness.cli();
    let added = cli.run(&["ticket", "add", "Add a file", "--project", "loud"]).await?;
    let ticket = added["ticket_id"].as_str().context("no Ticket")?;
    let mut engine = None;
    // The log passes through the engine once more when the result is stored, which the clean-up waits for.
    eventually_within(PATIENCE, "the landing and the clean-up", async || {
        let now = harness.engine_pid()?;
        ensure!(engine.is_none() || engine == now, "the engine has died");
        engine = now;
        Ok((folder.path().join("new").exists() && !harness.worker_dir(ticket).exists()).then_some(()))
    })
    .await?;
    let status = format!("/proc/{}/status", engine.context("no engine")?);
    let kilobytes: f64 = sh(home.path(), &format!("awk '/^VmHWM/ {{ print $2 }}' {status}"))?.trim().parse()?;
    plain("The engine's peak memory while a check prints 3 GB", kilobytes / 1000.0, "MB", Some(100.0));
    Ok(())
}
