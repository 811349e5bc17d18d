//! The pinned DeepSeek Harness, from its makers' wheel.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{paths, process};

const WHEEL: &str = "deepseek-harness-runtime-bin";
pub const VERSION: &str = "0.2.1rc2";

/// Names a `dsh` that is installed already, so that several checkouts can share one.
const INSTALLED_VARIABLE: &str = "CONCIERGE_HARNESS";

/// The `dsh` command, installed under the target directory on first use.
pub fn dsh() -> Result<PathBuf> {
    if let Some(installed) = std::env::var_os(INSTALLED_VARIABLE) {
        return Ok(paths::root().join(installed));
    }
    let _lock = paths::lock("runtime")?;
    let venv = paths::target().join("harness").join(format!("runtime-{VERSION}"));
    // A virtual environment holds absolute paths, so one that was moved is as useless as one left half installed.
    let (stamp, location) = (venv.join("installed-at"), venv.to_string_lossy());
    if fs::read_to_string(&stamp).ok().as_deref() != Some(&location) {
        eprintln!("Fetching DeepSeek Harness {VERSION} (95 MB)");
        process::run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&venv))
            .context("the Harness is installed with Python 3 and its venv module")?;
        process::run(
            Command::new(venv.join("bin/python"))
                .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"])
                .arg(format!("{WHEEL}=={VERSION}")),
        )?;
        fs::write(stamp, location.as_bytes())?;
    }
    Ok(venv.join("bin/dsh"))
}

/// The directory that holds pnpm, with which the Harness installs plugins.
pub(crate) fn pnpm_directory() -> Result<PathBuf> {
    crate::package::provide_tool("pnpm")?;
    Ok(paths::root().join("node_modules/.bin"))
}
