//! The Checks port: screening a commit, running the project's check on it, and finding what it changes.

mod kept_log;
pub mod log;
mod parts;
mod runner;
mod snapshot;
pub mod strict;
pub mod trees;

use async_trait::async_trait;
use concierge_ports::outbound::checks::{CheckPlace, CheckRun, Checks, OwnChange, SharedFinder, Withheld};
use concierge_ports::outbound::gathering::LogEnd;
use concierge_ports::outbound::repositories::{CloneSite, FileChange, Protection, RepositoryError};
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_workdir::blocking;

use crate::git::{Git, failed, is_commit_name};
use crate::repositories::Repositories;
use crate::{base, changes, protection, screening};

#[async_trait]
impl Checks for Repositories {
    async fn screen_commits(
        &self,
        site: CloneSite<'_>,
        head: Option<&CommitId>,
        secrets: &SharedFinder,
    ) -> Result<Vec<Withheld>, RepositoryError> {
        let clone = self.clone_of(site);
        if !clone.directory.join(".git").exists() {
            return Ok(Vec::new());
        }
        let base = match site.checkout.base.clone().or_else(|| base::recorded(&clone.directory)) {
            Some(base) => base,
            None => base::current(site).await?,
        };
        let head = match head {
            Some(head) => head.clone(),
            None => clone.commit("HEAD").await?,
        };
        screening::screen_commits(&clone, "HEAD", &head, &base.commit, secrets).await
    }

    async fn check(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        place: CheckPlace,
        secrets: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError> {
        runner::run(&self.trees, self.clone_of(site), commit, place, secrets).await
    }

    async fn check_log(
        &self,
        ticket: &TicketId,
        commit: &CommitId,
        bytes: u64,
    ) -> Result<Option<LogEnd>, RepositoryError> {
        if !is_commit_name(commit) {
            return Ok(None);
        }
        let clone = self.directory(ticket);
        let commit = commit.to_owned();
        blocking(move || kept_log::end(&clone, &commit, bytes)).await.map_err(failed)
    }

    async fn setup_log(&self, ticket: &TicketId, secrets: &SharedFinder) -> Result<Option<String>, RepositoryError> {
        let clone = self.directory(ticket);
        let secrets = secrets.clone();
        blocking(move || log::lines_so_far(&clone, &secrets)).await.map_err(failed)
    }

    async fn protected(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Vec<String>, RepositoryError> {
        let git = Git::of(site);
        let base = base::commit(site);
        let fork = git.merge_base(&[], &[base, commit]).await?;
        protection::changed(git, site.project, fork.as_deref().unwrap_or(base), commit).await
    }

    async fn protection(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Protection, RepositoryError> {
        let git = Git::of(site);
        let project = site.project;
        let by_default = protection::listed(git, project, commit).await?;
        Ok(Protection { by_default, unmatched: protection::unmatched(git, project, commit).await? })
    }

    async fn changes(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Vec<FileChange>, RepositoryError> {
        changes::of(Git::of(site), base::commit(site), commit).await
    }

    async fn own_change(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<OwnChange, RepositoryError> {
        parts::own_change(site, commit).await
    }

    async fn read_texts(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        paths: &[String],
    ) -> Result<Vec<String>, RepositoryError> {
        parts::read_texts(Git::of(site), commit, paths).await
    }

    async fn with_files_of(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        source: &CommitId,
        paths: &[String],
    ) -> Result<CommitId, RepositoryError> {
        parts::with_files_of(Git::of(site), commit, source, paths).await
    }

    async fn screen_work_so_far(
        &self,
        site: CloneSite<'_>,
        secrets: &SharedFinder,
    ) -> Result<Result<CommitId, Vec<Withheld>>, RepositoryError> {
        let clone = self.clone_of(site);
        let name = snapshot::commit_all(&clone).await?;
        let head = clone.commit(name).await?;
        let withheld = screening::screen_commits(&clone, name, &head, base::commit(site), secrets).await?;
        Ok(if withheld.is_empty() { Ok(head) } else { Err(withheld) })
    }
}
