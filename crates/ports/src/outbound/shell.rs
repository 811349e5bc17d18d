//! The Harness's shell, with a worker's sandbox and no model turn.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;

use crate::outbound::sandbox::{Entrance, Subject};
use crate::records::grant::{Denial, Grant};
use crate::records::ticket::Permission;

pub type Environment = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellCall {
    pub command: String,
    /// The working directory, which is all that a confined command may write.
    pub directory: String,
    pub permission: Permission,
    pub environment: Environment,
    pub limit: Duration,
    pub subject: Subject,
    /// Set for a server that the engine must reach.
    pub entrance: Option<Entrance>,
}

/// Each stream holds only its last 64 kB.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct CommandOutput {
    /// The exit code is unset if the command was killed.
    pub exit_code: Option<i32>,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
    /// The hosts and local ports that the command has connected to.
    pub reached: Vec<Grant>,
    pub denied: Vec<Denial>,
}

impl CommandOutput {
    pub fn succeeded(&self) -> bool {
        self.exit_code == Some(0)
    }
}

#[async_trait]
pub trait Shell: Send + Sync {
    /// Runs a command. An error means that it could not be started. Dropping the future kills the command.
    async fn run(&self, call: &ShellCall) -> Result<CommandOutput, String>;

    /// Ends the processes that unconfined commands have left running in a directory that belongs to no worker.
    async fn end_leftovers(&self, directory: &str);
}
