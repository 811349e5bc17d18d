//! The Remotes port: pushing a Ticket's branch, and checking that the project's remotes answer.

pub mod local_remote;
mod publish;
pub mod remote;
pub mod unpushed;

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Project, Pushed};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::CommitId;

use crate::base;
use crate::git::Git;
use crate::repositories::Repositories;
use crate::working_copy::layers;

#[async_trait]
impl Remotes for Repositories {
    async fn probe(&self, project: &Project) -> Result<(), RepositoryError> {
        let git = Git { directory: Path::new(&project.path), limit: Duration::from_secs(30) };
        let had_unfetched = layers::retry_unfetched(git, &self.root).await?;
        if had_unfetched && !project.pushes() || git.push_urls("origin").await?.is_empty() {
            return Ok(());
        }
        git.run_remote(&["ls-remote", "origin", "HEAD"]).await.map(drop)
    }

    async fn unpushed_versions(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<Vec<FileVersion>, RepositoryError> {
        unpushed::versions(Git::of(site), commit, &unpushed::on_remote(site).await?).await
    }

    async fn push(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Pushed, RepositoryError> {
        match publish::publish(site, commit).await {
            Err(error @ (RepositoryError::Failed(_) | RepositoryError::Refused(_))) => {
                self.probe(site.project).await.and(Err(error))
            }
            outcome => outcome,
        }
    }

    async fn origin_name(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        remote::origin_name(Git::of(site)).await
    }

    async fn pull_request_template(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        publish::template(Git::of(site), base::commit(site)).await
    }
}
