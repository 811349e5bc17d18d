//! `dsh plugin`, as a user runs it.

use std::env;
use std::process::Command;

use anyhow::Result;

use super::Harness;
use crate::{process, runtime};

impl Harness {
    /// `dsh plugin --profile web`, before its arguments. It has this process's environment, for a build's sake, but
    /// pnpm keeps all that it makes in the Harness's home, and calls no registry.
    pub fn manage_plugins(&self) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([runtime::pnpm_directory()?].into_iter().chain(env::split_paths(&inherited)))?;
        let mut command = process::building(runtime::dsh()?);
        command.args(["plugin", "--profile", "web"]).current_dir(self.workspace()).env("PATH", path);
        command.env("DSH_HOME", self.dsh_home()).env("DSH_TELEMETRY_DISABLED", "1");
        for kind in ["store", "cache", "state"] {
            command.env(format!("pnpm_config_{kind}_dir"), self.home.root.join("pnpm").join(kind));
        }
        command.env("pnpm_config_update_notifier", "false");
        Ok(command)
    }

    /// The processes below the Harness, as ids with their programs.
    pub fn descendants(&self) -> Result<Vec<(u32, String)>> {
        process::descendants(self.pid()?)
    }
}
