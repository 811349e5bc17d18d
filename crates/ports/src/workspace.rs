//! The directories in which workers work.

use async_trait::async_trait;

use crate::TicketId;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WorkspaceError(pub String);

#[async_trait]
pub trait Workspace: Send + Sync {
    /// The absolute path of the Ticket's directory, whether or not it exists.
    fn directory(&self, ticket: &TicketId) -> String;
    /// Makes the directory, as a copy of that of `from` if there is one. It appears whole or not at all, and one that
    /// exists is left alone.
    async fn prepare(&self, ticket: &TicketId, from: Option<&TicketId>) -> Result<(), WorkspaceError>;
    /// Those of `names` that name nothing inside the Ticket's directory.
    async fn missing(&self, ticket: &TicketId, names: &[String]) -> Result<Vec<String>, WorkspaceError>;
}
