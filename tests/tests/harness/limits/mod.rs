//! The limits of docs/limits.md on what comes in, against the real binary under a memory cap.

mod command_line;
mod outside;
mod tools;

use std::process::Stdio;

use concierge_testkit::Harness;
use tokio::process::Command;

/// Past this much heap and stack, an allocation fails and the process aborts.
const CAP: &str = "--data=256000000";

/// The installed `concierge` under the cap, with its input and output piped.
fn capped(harness: &Harness) -> Command {
    let mut command = Command::new("prlimit");
    command.arg(CAP).arg(harness.cli().command().as_std().get_program()).env("DSH_HOME", harness.dsh_home());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command
}

/// Each takes four bytes, and two units in JavaScript.
fn letters(count: usize) -> String {
    "𠮷".repeat(count)
}
