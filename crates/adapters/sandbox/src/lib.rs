//! Enforces a [`Sandbox`](concierge_ports::outbound::sandbox::Sandbox) on top of the Harness's own.
//!
//! The shim starts one broker for each sandbox that is in use. The broker is that sandbox's only way to the network,
//! and prepares each of its commands. The Harness then runs `concierge isolate`, which enters the sandbox and becomes
//! the Harness's own runner. Neither needs the engine, so a command outlives an engine that restarts.

mod broker;
mod canaries;
mod denials;
mod files;
mod home;
mod isolate;
mod launch;
mod links;
#[cfg(target_os = "linux")]
mod linux;
mod names;
mod network;
mod preparer;
mod random;
mod runner;
mod settings;
mod user;
mod variables;

use std::env;
use std::process::ExitCode;

pub use canaries::ShellCanaries;
pub use links::LoopbackLinks;

/// Runs one of the sandbox's own commands, if the arguments name one. Call it before any thread is started, since
/// only a process with one thread can join a user namespace.
pub fn run_own_command() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    let run = match arguments.next()?.to_str()? {
        "sandbox-broker" => broker::serve,
        "isolate" => isolate::run,
        "canary" => canaries::try_to_reach,
        _ => return None,
    };
    Some(run(arguments.collect()).unwrap_or_else(|error| {
        // The Harness uses this prefix to tell a failure of the sandbox from a failure of the command.
        eprintln!("concierge isolate: {error}");
        ExitCode::from(125)
    }))
}
