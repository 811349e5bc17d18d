//! Git: a Ticket's clone, and the way from it to the project's repository.

use std::time::Duration;

use async_trait::async_trait;

use crate::outbound::shell::{CommandOutput, Environment};
use crate::records::checkout::{Base, Checkout, Project};
use crate::records::ids::TicketId;
use crate::records::ticket::Permission;

/// What a clone holds at this moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkTree {
    pub branch: String,
    pub commit: String,
    /// Changed and untracked files, and stashes.
    pub uncommitted: Vec<String>,
}

/// A Ticket's clone, and the sandbox in which anything inside it runs.
#[derive(Clone, Copy, Debug)]
pub struct CloneSite<'a> {
    pub ticket: &'a TicketId,
    pub project: &'a Project,
    pub checkout: &'a Checkout,
    pub permission: Permission,
    /// For each command.
    pub limit: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RepositoryError {
    /// The project is not as its config says. Trying again will not help.
    #[error("{0}")]
    Unusable(String),
    #[error("the commits of {0}, on which it builds, are not on this machine")]
    Lost(TicketId),
    /// The remote branch has commits that ours lacks. They are in the project's repository, under this ref.
    #[error("the remote branch has moved")]
    Diverged(String),
    /// A remote does not answer, or refuses to be read.
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Failed(String),
}

/// Every call may be repeated. None touches the operator's working tree or branches, or lets anything that a worker
/// wrote run outside the sandbox.
#[async_trait]
pub trait Repositories: Send + Sync {
    /// Points package managers at caches that the Ticket's worker can write.
    fn environment(&self, ticket: &TicketId) -> Environment;
    /// Makes the clone, on its branch. It appears whole or not at all, and one that exists is left alone.
    async fn check_out(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError>;
    async fn run(&self, site: CloneSite<'_>, command: &str) -> Result<CommandOutput, RepositoryError>;
    async fn work_tree(&self, site: CloneSite<'_>) -> Result<WorkTree, RepositoryError>;
    /// Brings the commit into the project's repository, as `concierge/<ticket id>`. Returns the diffstat.
    async fn collect(&self, site: CloneSite<'_>, commit: &str) -> Result<String, RepositoryError>;
    /// To the project's `origin`, never by force.
    async fn push(&self, site: CloneSite<'_>, commit: &str) -> Result<(), RepositoryError>;
    /// Whether a ref of the project's repository still leads to the commit.
    async fn keeps(&self, project: &Project, commit: &str) -> bool;

    /// Called when `setup` has passed, so that what it changed does not count as the worker's. Returns some of those files.
    async fn set_aside_setup(&self, _site: CloneSite<'_>) -> Result<Vec<String>, RepositoryError> {
        Ok(Vec::new())
    }

    /// What in the clone cannot be delivered, committed or not. Each is a sentence with the reason and the remedy.
    async fn undeliverable(&self, _site: CloneSite<'_>) -> Result<Vec<String>, RepositoryError> {
        Ok(Vec::new())
    }

    /// Whether the project's remotes answer. It ends within a minute.
    async fn reach(&self, _project: &Project) -> Result<(), RepositoryError> {
        Ok(())
    }
}
