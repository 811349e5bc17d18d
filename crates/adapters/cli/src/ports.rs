//! What the commands need from the process that runs them, beside the core.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use concierge_ports::inbound::commands::Commands;
use concierge_ports::outbound::source_kind::Flag;
use concierge_ports::records::checkout::{Base, Project};
use concierge_ports::records::ids::{CommitId, HostId, SourceId};

/// Every kind of Source's flags, each with its kind's name.
pub type KindFlags = Vec<(&'static str, Flag)>;

#[async_trait(?Send)]
pub trait Process: Git {
    fn kind_flags(&self) -> KindFlags;
    /// The version of the Harness that this build was tested in.
    fn tested_harness(&self) -> &'static str;
    /// Finds the installation that the flags name, and opens nothing.
    fn locate(&self, location: &Location) -> Result<Rc<dyn Place>>;
    /// Runs the engine until the Harness closes its standard input.
    async fn serve(&self) -> Result<()>;
    /// Ends the processes that a worker's round has left running.
    async fn end_commands(&self, round: String) -> Result<()>;
}

/// The flags that choose an installation. For one that is unset, the engine's last choice counts.
pub struct Location {
    pub state_dir: Option<PathBuf>,
    pub database: Option<String>,
    pub password_file: Option<PathBuf>,
}

/// An installation's state directory and database.
#[async_trait(?Send)]
pub trait Place {
    fn state_dir(&self) -> &Path;
    fn log_directory(&self) -> PathBuf;
    fn is_engine_running(&self) -> bool;
    /// Unset if no Harness has started the engine here.
    fn last_start(&self) -> Option<StartReport>;

    /// The core, with the config that the engine last stored. A SQLite database that is missing is created.
    async fn open(&self) -> Result<Arc<dyn Commands>>;
    /// As `open`, but it fails if the database is missing or damaged. It also returns where the database is.
    async fn open_checked(&self) -> Result<(Arc<dyn Commands>, String)>;
    /// Returns the size of the copy. It appears whole or not at all, only its owner can read it, and it replaces nothing.
    fn back_up(&self, file: &Path) -> Result<u64>;
    /// Copies the SQLite history into the PostgreSQL database, and has later commands use that.
    async fn copy_to_server(&self, host_id: Option<HostId>) -> Result<CopiedHistory>;
    /// Lists the logs, check trees and other files that have not been used for `age`. With `remove`, it removes them.
    fn collect_files(&self, age: Duration, remove: bool) -> io::Result<Vec<PathBuf>>;
    /// The size of a file, or of all files in a folder.
    fn bytes_at(&self, path: &Path) -> u64;

    /// The file for the secret that `source add --token` is given.
    fn token_path(&self, source: &SourceId) -> PathBuf;
    fn keep_token(&self, source: &SourceId, token: &str) -> io::Result<()>;
    /// A Source that has no such file is no error.
    fn forget_token(&self, source: &SourceId) -> io::Result<()>;
}

pub struct CopiedHistory {
    pub url: String,
    pub host_id: HostId,
    /// How many rows each table has.
    pub counts: BTreeMap<&'static str, u64>,
}

/// What the engine found when it last started.
pub struct StartReport {
    pub harness_version: Option<String>,
    /// Why nothing may run in that Harness, if it lacks something.
    pub harness_problem: Option<String>,
    pub config_errors: Vec<String>,
    pub config_warnings: Vec<String>,
    /// The mistakes in the config's files as they are now, each with its file and line.
    pub file_mistakes: Vec<String>,
    /// The names of the variables that the Harness had. Its environment is not the command line's.
    pub variables: Vec<String>,
}

/// The operator's own git, outside any sandbox.
#[async_trait(?Send)]
pub trait Git {
    /// Fails if git is missing or too old.
    async fn version(&self) -> Result<String>;
    /// The commit that a new Ticket would start from.
    async fn base_of(&self, project: &Project) -> Result<Base>;
    async fn clone_problems(&self, project: &Project, commit: &CommitId) -> Result<Vec<CloneProblem>>;
}

/// Something that a project uses, and that a Ticket's clone would lack.
pub struct CloneProblem {
    /// Whether it keeps every Ticket from starting.
    pub is_fatal: bool,
    pub detail: String,
}
