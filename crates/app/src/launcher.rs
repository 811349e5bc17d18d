//! What the engine leaves under `$DSH_HOME/dsh-concierge`, so that the CLI is easy to run and finds the state.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::{env, fs, io};

use anyhow::Context;

use crate::{system, whole_file};

const POINTER: &str = "state-dir";

/// The plugin's folder in a Harness home, which is also the default state directory.
pub fn folder(dsh_home: &Path) -> PathBuf {
    dsh_home.join("dsh-concierge")
}

/// Writes the launcher and returns its path.
pub fn install(dsh_home: &Path, state_dir: &Path) -> io::Result<PathBuf> {
    let folder = folder(dsh_home);
    let (name, script) = script(&env::current_exe()?.to_string_lossy(), &state_dir.to_string_lossy());
    whole_file::write(&folder.join(POINTER), &state_dir.to_string_lossy(), 0o644)?;
    whole_file::write(&folder.join(name), &script, 0o755)?;
    Ok(folder.join(name))
}

/// The launcher's path as a shell takes it, if there is a launcher.
pub fn command(dsh_home: &Path) -> Option<String> {
    let path = Some(folder(dsh_home).join(script("", "").0)).filter(|path| path.exists())?.display().to_string();
    let is_plain = |letter: char| letter.is_alphanumeric() || "/:._-".contains(letter) || letter == MAIN_SEPARATOR;
    Some(match path.chars().all(is_plain) {
        true => path,
        // To PowerShell, a path in quotes is only a text, and a curly quote ends it too.
        false if cfg!(windows) => format!("& '{}'", path.replace('\'', "''").replace('’', "’’")),
        false => format!("'{}'", path.replace('\'', r"'\''")),
    })
}

fn script(binary: &str, state_dir: &str) -> (&'static str, String) {
    if cfg!(windows) {
        let [binary, state_dir] = [binary, state_dir].map(|path| path.replace('%', "%%"));
        // A batch file is read in the console's code page, which would garble a path that is not ASCII.
        let start = "@chcp 65001 >nul\r\n@setlocal\r\n";
        ("concierge.cmd", format!("{start}@set \"CONCIERGE_STATE_DIR={state_dir}\"\r\n@\"{binary}\" %*\r\n"))
    } else {
        let [binary, state_dir] = [binary, state_dir].map(|path| path.replace('\'', r"'\''"));
        ("concierge", format!("#!/bin/sh\nCONCIERGE_STATE_DIR='{state_dir}' exec '{binary}' \"$@\"\n"))
    }
}

/// The state directory that the plugin last used in this user's Harness home.
pub fn last_state_dir() -> anyhow::Result<PathBuf> {
    let dsh_home = env::var_os("DSH_HOME").filter(|home| !home.is_empty());
    // The Harness expands a `~`, which no shell on Windows has done.
    let dsh_home = dsh_home.map(|home| system::with_home(home.into()));
    let dsh_home = dsh_home.or_else(|| Some(env::home_dir()?.join(".dsh")));
    let dsh_home = dsh_home.context("there is no home directory; set DSH_HOME or pass --state-dir")?;
    Ok(state_dir_of(&dsh_home).unwrap_or_else(|| folder(&dsh_home)))
}

/// The state directory of the launcher, if one was left.
pub fn state_dir_of(dsh_home: &Path) -> Option<PathBuf> {
    fs::read_to_string(folder(dsh_home).join(POINTER)).ok().map(PathBuf::from)
}
