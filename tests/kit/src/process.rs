//! Running programs, and finding the ones that they start.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The cargo that started this program, in the root of the checkout.
pub fn cargo() -> Command {
    let mut command = building(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(crate::paths::root());
    command
}

/// A program that is cargo, or may start it.
pub fn building(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    // Cargo sets these for a program that it runs. Build scripts watch them, and would run again on each change.
    let is_ours =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") || name == "OUT_DIR";
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_ours)) {
        command.env_remove(name);
    }
    command
}

/// Runs a command on this terminal, and fails unless it succeeds.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}

/// Runs a command quietly and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed ({}): {stderr}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub(crate) fn signal(pid: u32, name: &str) -> Result<()> {
    output(Command::new("kill").args(["-s", name, &pid.to_string()])).map(drop)
}

pub fn is_alive(pid: u32) -> Result<bool> {
    Ok(living()?.iter().any(|process| process.pid == pid))
}

/// The live child of `parent` whose command line has this ending. Going by parentage keeps other people's processes out
/// of reach.
pub(crate) fn child_running(parent: u32, ending: &str) -> Result<Option<u32>> {
    let table = output(Command::new("ps").args(["-Aww", "-o", "pid=", "-o", "ppid=", "-o", "stat=", "-o", "args="]))?;
    let mut running = table.lines().filter(|row| row.trim_end().ends_with(ending)).filter_map(parse_living);
    Ok(running.find(|process| process.parent == parent).map(|child| child.pid))
}

pub(crate) fn descendants(ancestor: u32) -> Result<Vec<(u32, String)>> {
    let (mut others, mut parents, mut found) = (living()?, vec![ancestor], Vec::new());
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |process| process.parent == parent) {
            parents.push(child.pid);
            found.push((child.pid, child.program));
        }
    }
    Ok(found)
}

struct Process {
    pid: u32,
    parent: u32,
    program: String,
}

fn living() -> Result<Vec<Process>> {
    let table = output(Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat=", "-o", "comm="]))?;
    Ok(table.lines().filter_map(parse_living).collect())
}

fn parse_living(row: &str) -> Option<Process> {
    let mut columns = row.split_whitespace();
    let (pid, parent) = (columns.next()?.parse().ok()?, columns.next()?.parse().ok()?);
    let is_zombie = columns.next()?.starts_with('Z');
    let program = columns.next_back()?.rsplit('/').next()?.to_owned();
    (!is_zombie).then_some(Process { pid, parent, program })
}
