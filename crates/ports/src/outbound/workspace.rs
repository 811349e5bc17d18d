//! The directories in which workers work.

use async_trait::async_trait;

use crate::outbound::gathering::{FileLimits, FoundFiles};
use crate::outbound::sessions::SessionError;
use crate::records::attachment::FileSource;
use crate::records::ids::TicketId;
use crate::records::time::Timestamp;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub bytes: u64,
    /// When a file in it was last written.
    pub changed_at: Timestamp,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiskSpace {
    pub free: u64,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorkspaceError {
    /// The same call may work later.
    #[error("the disk is full: {0}")]
    Full(String),
    #[error("{0}")]
    Failed(String),
}

/// When a directory is made ready for a prompt.
impl From<WorkspaceError> for SessionError {
    fn from(error: WorkspaceError) -> Self {
        match error {
            WorkspaceError::Full(_) => Self::NotYet(error.to_string()),
            WorkspaceError::Failed(why) => Self::Failed(why),
        }
    }
}

#[async_trait]
pub trait Workspace: Send + Sync {
    /// The absolute path of the Ticket's directory, whether or not it exists.
    fn directory(&self, ticket: &TicketId) -> String;
    /// The folder that is kept beside it and goes with it. It has a clone's borrowed history, the logs of its checks,
    /// and its worker's home.
    fn annex(&self, ticket: &TicketId) -> String;
    /// Makes the directory, as a copy of that of `from` if there is one. It appears whole or not at all, and one that
    /// exists is left alone.
    async fn prepare(&self, ticket: &TicketId, from: Option<&TicketId>) -> Result<(), WorkspaceError>;
    /// A value that changes when a file at any depth does. The scan is bounded, and zero means no files.
    async fn fingerprint(&self, ticket: &TicketId) -> Result<u64, WorkspaceError>;
    /// The names at the top of the directory, sorted. Empty if there is no directory.
    async fn names(&self, ticket: &TicketId) -> Result<Vec<String>, WorkspaceError>;
    /// Those of `names` that name nothing inside the Ticket's directory.
    async fn missing(&self, ticket: &TicketId, names: &[String]) -> Result<Vec<String>, WorkspaceError>;
    /// The Tickets that have a directory, sorted.
    async fn tickets(&self) -> Result<Vec<TicketId>, WorkspaceError>;
    /// Reads the whole directory.
    async fn measure(&self, ticket: &TicketId) -> Result<Extent, WorkspaceError>;
    async fn remove(&self, ticket: &TicketId) -> Result<(), WorkspaceError>;
    /// Of the disk that has the directories. It fails with `Full` if that takes no new file, as when a quota or the
    /// inodes are used up.
    async fn disk_space(&self) -> Result<DiskSpace, WorkspaceError>;

    /// The files of those names, and then those in the folders of those names. Only a regular file inside the Ticket's
    /// directory is ever read, whatever happens to the directory meanwhile.
    async fn read_files(
        &self,
        ticket: &TicketId,
        names: &[String],
        limits: FileLimits,
    ) -> Result<FoundFiles, WorkspaceError>;

    /// The file, or the files in the folder, each under the path that its worker is to know it by.
    async fn read_source(&self, source: &FileSource, limits: FileLimits) -> Result<FoundFiles, WorkspaceError>;

    /// Has the Ticket's folder of attachments hold that file. It follows no link, and moves aside what is in the way.
    async fn attach(&self, ticket: &TicketId, name: &str, content: Vec<u8>) -> Result<(), WorkspaceError>;

    /// Writes a part of the Ticket's result where no worker can change it, and returns the absolute path.
    async fn write_preview(&self, ticket: &TicketId, name: &str, content: &[u8]) -> Result<String, WorkspaceError>;
}
