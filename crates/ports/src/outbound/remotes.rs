//! A project's remotes: pushing a Ticket's branch, and what a pull request needs to know about them.

use async_trait::async_trait;

use crate::outbound::repositories::{CloneSite, RepositoryError};
use crate::records::checkout::{Project, Pushed};
use crate::records::ci::FileVersion;
use crate::records::ids::CommitId;

#[async_trait]
pub trait Remotes: Send + Sync {
    /// Checks that the project's remotes answer. It ends within a minute.
    async fn probe(&self, project: &Project) -> Result<(), RepositoryError>;
    /// Lists every version of every file in the commits that a push of `commit` would add to the remote.
    async fn unpushed_versions(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<Vec<FileVersion>, RepositoryError>;
    /// Pushes the commit to the Ticket's branch on `origin`, never by force. A Ticket that works on someone else's pull
    /// request tries that pull request's branch first.
    async fn push(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Pushed, RepositoryError>;
    /// Returns the `owner/name` that the URL of `origin` ends in.
    async fn origin_name(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError>;
    /// Returns the text of the base's pull request template, if it has one.
    async fn pull_request_template(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError>;
}
