//! The `concierge` command, run as a script would run it.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tokio::process::Command;

use crate::{eventually, paths};

#[derive(Clone)]
pub struct Cli {
    pub(super) program: PathBuf,
    pub(super) dsh_home: PathBuf,
    pub(super) state_dir: Option<PathBuf>,
}

impl Cli {
    /// The command before its arguments, for a test that needs its input, environment or exit code.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("DSH_HOME", &self.dsh_home).kill_on_drop(true);
        // Reading the machine's certificates would take half the time of each call, and tests make thousands.
        command.env("SSL_CERT_FILE", paths::root().join("tests/kit/src/harness/root.pem"));
        if let Some(dir) = &self.state_dir {
            command.arg("--state-dir").arg(dir);
        }
        command
    }

    /// Runs a command that should succeed, and parses its JSON.
    pub async fn run(&self, args: &[&str]) -> Result<Value> {
        let output = self.command().args(args).output().await?;
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        ensure!(output.status.success(), "concierge {args:?} failed ({}): {stderr}{stdout}", output.status);
        serde_json::from_str(&stdout).with_context(|| format!("concierge {args:?} printed {stdout}"))
    }

    /// Runs a command that should fail, and returns all that it printed.
    pub async fn failure(&self, args: &[&str]) -> Result<String> {
        let output = self.command().args(args).output().await?;
        let printed = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        ensure!(!output.status.success(), "concierge {args:?} succeeded: {printed}");
        Ok(printed)
    }

    /// Files a Ticket and returns its id.
    pub async fn add(&self, text: &str) -> Result<String> {
        Ok(serde_json::from_value(self.run(&["ticket", "add", text]).await?["ticket_id"].take())?)
    }

    pub async fn tickets(&self) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.run(&["ticket", "list"]).await?)?)
    }

    /// The ids of the Tickets that have a status, sorted.
    pub async fn ids(&self, status: &str) -> Result<Vec<String>> {
        let tickets: Vec<Value> = serde_json::from_value(self.run(&["ticket", "list", "--status", status]).await?)?;
        let mut ids: Vec<_> = tickets.iter().filter_map(|ticket| ticket["id"].as_str()).map(str::to_owned).collect();
        ids.sort();
        Ok(ids)
    }

    /// A Ticket with its reports, messages and log.
    pub async fn show(&self, ticket_id: &str) -> Result<Value> {
        self.run(&["ticket", "show", ticket_id]).await
    }

    /// Waits until a Ticket has a status, and returns the Ticket.
    pub async fn reaches(&self, ticket_id: &str, status: &str) -> Result<Value> {
        eventually(&format!("{ticket_id} to be {status}"), async || {
            let ticket = self.show(ticket_id).await?["ticket"].take();
            let has_arrived = ticket["status"] == status;
            ensure!(has_arrived || ticket["endedAt"].is_null(), "it closed instead: {ticket}");
            Ok(has_arrived.then_some(ticket))
        })
        .await
    }
}
