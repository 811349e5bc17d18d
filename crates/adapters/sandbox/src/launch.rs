//! What the broker prepares for one command, and `concierge isolate` carries out.

use std::path::PathBuf;

use concierge_ports::outbound::shell::Environment;
use serde::{Deserialize, Serialize};

use crate::files::steps::Step;

/// The shim passes the JSON in `CONCIERGE_LAUNCH_0`, `_1` and so on. Other users can read arguments, and the length of
/// one variable is limited.
pub const VARIABLE: &str = "CONCIERGE_LAUNCH";
/// Set for each command, to the mechanism that isolates it.
pub const MECHANISM: &str = "CONCIERGE_SANDBOX";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    /// The Harness's runner with our options, up to the command.
    pub runner: Vec<String>,
    pub environment: Environment,
    /// The namespaces to join, in order. If there are none, `steps` is empty too.
    pub namespaces: Vec<Namespace>,
    pub steps: Vec<Step>,
    /// Set by the shim for a program of the Harness, which may lie where the sandbox shows nothing.
    pub program: Option<PathBuf>,
}

/// A namespace that the broker holds open. If the broker has died, another process may have its process id, so the
/// inode is checked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Namespace {
    pub path: PathBuf,
    pub inode: u64,
}
