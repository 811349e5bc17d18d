//! The directories in which workers work.

use async_trait::async_trait;

use crate::outbound::gathering::{FileLimits, FoundFiles};
use crate::outbound::sessions::SessionError;
use crate::records::attachment::FileSource;
use crate::records::ids::TicketId;
use crate::records::time::Timestamp;
use crate::why::{self, Why};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub bytes: u64,
    /// When a file in the directory was last written.
    pub changed_at: Timestamp,
}

/// The space on a disk, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiskSpace {
    pub free: u64,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.why().english())]
pub enum WorkspaceError {
    /// The disk of this directory is full. The same call may work later.
    Full(String),
    Failed(Why),
}

impl WorkspaceError {
    pub fn why(&self) -> Why {
        match self {
            Self::Full(directory) => why::directory_full(directory),
            Self::Failed(why) => why.clone(),
        }
    }
}

/// For errors while a worker's directory is prepared for a prompt. A full disk makes the prompt wait.
impl From<WorkspaceError> for SessionError {
    fn from(error: WorkspaceError) -> Self {
        match error {
            WorkspaceError::Full(_) => Self::NotYet(error.why()),
            WorkspaceError::Failed(why) => Self::Failed(why),
        }
    }
}

#[async_trait]
pub trait Workspace: Send + Sync {
    /// The absolute path of the folder that holds all Tickets' directories.
    fn root(&self) -> String;

    /// The absolute path of the Ticket's directory, whether or not it exists.
    fn directory(&self, ticket: &TicketId) -> String;
    /// The absolute path of the directory's annex: a folder outside it that is removed together with it. The annex has
    /// a clone's borrowed history, the logs of its checks, and its worker's home.
    fn annex(&self, ticket: &TicketId) -> String;
    /// Makes the Ticket's directory, as a copy of the directory of `from` if that exists. It appears whole or not at
    /// all, and an existing directory is left alone.
    async fn prepare(&self, ticket: &TicketId, from: Option<&TicketId>) -> Result<(), WorkspaceError>;
    /// A value that changes when a file at any depth does. The scan is bounded, and zero means no files.
    async fn fingerprint(&self, ticket: &TicketId) -> Result<u64, WorkspaceError>;
    /// The names at the top of the directory, sorted. Empty if there is no directory.
    async fn names(&self, ticket: &TicketId) -> Result<Vec<String>, WorkspaceError>;
    /// Returns the `names` that name nothing inside the Ticket's directory.
    async fn missing(&self, ticket: &TicketId, names: &[String]) -> Result<Vec<String>, WorkspaceError>;
    /// The Tickets that have a directory, sorted.
    async fn tickets(&self) -> Result<Vec<TicketId>, WorkspaceError>;
    /// Returns the directory's size and the time of its last change. It visits every file.
    async fn measure(&self, ticket: &TicketId) -> Result<Extent, WorkspaceError>;
    /// Removes the directory and its annex, as far as they exist. A kill leaves no half of the directory in its place.
    async fn remove(&self, ticket: &TicketId) -> Result<(), WorkspaceError>;
    /// Returns the space on the disk that holds the directories. It fails with `Full` if that disk takes no new file,
    /// as when a quota or the inodes are used up.
    async fn disk_space(&self) -> Result<DiskSpace, WorkspaceError>;

    /// Reads the named files, and then the files in the named folders. Only regular files inside the Ticket's directory
    /// are ever read, whatever happens to the directory meanwhile.
    async fn read_files(
        &self,
        ticket: &TicketId,
        names: &[String],
        limits: FileLimits,
    ) -> Result<FoundFiles, WorkspaceError>;

    /// Reads a file or a folder that is to be attached. Each file gets the path by which the worker will know it.
    async fn read_source(&self, source: &FileSource, limits: FileLimits) -> Result<FoundFiles, WorkspaceError>;

    /// Writes a file into the Ticket's folder of attachments. It follows no link, and renames any entry that is in the
    /// way.
    async fn attach(&self, ticket: &TicketId, name: &str, content: Vec<u8>) -> Result<(), WorkspaceError>;

    /// Writes a copy of a file for the Harness to display, where no worker can change it. Returns the absolute path.
    async fn write_preview(&self, ticket: &TicketId, name: &str, content: &[u8]) -> Result<String, WorkspaceError>;
}
