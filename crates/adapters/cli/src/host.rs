//! `concierge host`.

use clap::Subcommand;
use serde_json::json;

use super::Installation;
use super::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Give up a host that is down for good, with its alerts and projects
    Forget { id: String },
}

pub async fn run(installation: &Installation, command: Command, output: Output) -> anyhow::Result<()> {
    let Command::Forget { id } = command;
    installation.core.give_up_host(&id.as_str().into()).await?;
    output.print(&json!({"ok": true, "forgotten": id}), |_| format!("Host {id} is forgotten."))
}
