//! The Landings port: putting a result on its base, moving the base forward, and taking a result back.

pub mod advance;
mod again;
mod combine;
mod dropped;
pub mod goal_branch;
pub mod live_files;
mod merged;
mod patches;
mod rebase;
mod remains;
mod revert;
mod reverting;
mod undone;

use async_trait::async_trait;
use concierge_ports::outbound::landings::{
    Advance, Combined, GoalTip, LandedChange, Landings, Reversal, Sides, Undoing,
};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::branch_of;
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::CommitId;
use concierge_ports::why::{self, Why};

use crate::git::{Git, unusable};
use crate::remotes::remote::{self, Push};
use crate::remotes::{local_remote, unpushed};
use crate::repositories::Repositories;
use crate::{forks, lfs};

/// How many of the base's new commits are named to a worker.
const NEW_COMMITS_LIMIT: &str = "--max-count=30";

fn local_ref(branch: &str) -> String {
    format!("refs/heads/{}", branch.strip_prefix("refs/heads/").unwrap_or(branch))
}

#[async_trait]
impl Landings for Repositories {
    async fn tip(&self, site: CloneSite<'_>, branch: &str) -> Result<CommitId, RepositoryError> {
        let git = Git::of(site);
        let path = &site.project.path;
        let (reference, place) = match site.checkout.pull_request.is_some() || site.project.push {
            true => (remote::fetch_base(git, site.project, branch).await?, why::origin_of(path)),
            false => (Some(local_ref(branch)), Why::quote(path)),
        };
        let tip = match reference {
            Some(reference) if git.has_ref(&reference).await? => git.commit(&reference).await?,
            _ => None,
        };
        tip.ok_or_else(|| unusable(why::base_not_a_branch(format!("{branch:?}"), place)))
    }

    async fn result(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<CommitId, RepositoryError> {
        let git = Git::of(site);
        let own = branch_of(site.ticket);
        if site.checkout.pull_request.is_none() {
            if let Some(tip) = git.commit(&local_ref(&own)).await? {
                return Ok(tip);
            }
        } else if git.commit(commit).await?.is_none() {
            // This host lacks the commit if another host has pushed it.
            git.fetch(&site.checkout.branch).await?;
        }
        let gone = || unusable(why::result_branch_gone(&own, &site.project.path));
        git.commit(commit).await?.ok_or_else(gone)
    }

    async fn tree(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<String, RepositoryError> {
        Git::of(site).tree(commit).await
    }

    async fn changed_files(&self, site: CloneSite<'_>, sides: &Sides) -> Result<Vec<String>, RepositoryError> {
        let git = Git::of(site);
        let start = forks::start(git, &sides.result, &combine::bases(sides)).await?;
        git.differing_paths(&start.tree, &sides.result).await
    }

    async fn contains(&self, site: CloneSite<'_>, tip: &CommitId, commit: &CommitId) -> Result<bool, RepositoryError> {
        Git::of(site).contains(tip, commit).await
    }

    async fn dropped(
        &self,
        site: CloneSite<'_>,
        tip: &CommitId,
        result: &CommitId,
        former: &[CommitId],
    ) -> Result<Vec<CommitId>, RepositoryError> {
        dropped::latest(Git::of(site), tip, result, former).await
    }

    async fn is_merged(&self, site: CloneSite<'_>, sides: &Sides) -> Result<bool, RepositoryError> {
        Ok(merged::was_merged(Git::of(site), sides).await? && again::taken_back(site, sides).await?.is_none())
    }

    async fn combine(
        &self,
        site: CloneSite<'_>,
        sides: &Sides,
        ticket: &str,
        title: &str,
    ) -> Result<Combined, RepositoryError> {
        let sides = again::sides_to_combine(site, sides, title).await?;
        combine::combine(&self.trees, self.clone_of(site), &sides, ticket, title).await
    }

    async fn new_base_commits(&self, site: CloneSite<'_>, sides: &Sides) -> Result<Vec<String>, RepositoryError> {
        let list =
            ["rev-list", NEW_COMMITS_LIMIT, "--first-parent", "--no-commit-header", "--format=%h %<(100,trunc)%s"];
        let listed = Git::of(site).run(&[&list[..], &[&sides.tip, "--not", &sides.result]].concat()).await?;
        Ok(listed.lines().map(|line| line.trim_end().into()).collect())
    }

    async fn new_versions(
        &self,
        site: CloneSite<'_>,
        sides: &Sides,
        commit: &CommitId,
    ) -> Result<Vec<FileVersion>, RepositoryError> {
        let known: Vec<_> = [&sides.tip].into_iter().chain(&sides.landed).cloned().collect();
        unpushed::versions(Git::of(site), commit, &known).await
    }

    async fn advance(&self, site: CloneSite<'_>, sides: &Sides, to: &CommitId) -> Result<Advance, RepositoryError> {
        let git = Git::of(site);
        if !site.project.push {
            return advance::advance(git, &local_ref(&sides.branch), &sides.tip, to).await;
        }
        if git.commit(to).await?.is_none() {
            return Ok(Advance::Stale);
        }
        let base_remote = remote::base_remote(git, site.project).await?;
        for local in local_remote::all(git, &base_remote).await?.iter().filter(|local| local.checks_out) {
            let tree = Git { directory: &local.directory, ..git };
            if let Some(why) = live_files::refusal_reason(tree, git, &sides.tip, to).await? {
                return Ok(Advance::Refused(why));
            }
        }
        // A merge, or the operator, may have added large files that no pushed branch has.
        lfs::push(git, to).await?;
        match remote::advance(git, &base_remote, &sides.branch, &sides.tip, to).await {
            Ok(Push::Done(_)) => Ok(Advance::Done),
            Ok(Push::Behind) => Ok(Advance::Stale),
            Ok(Push::Declined(why)) | Err(RepositoryError::Refused(why)) => {
                Ok(Advance::Refused(why::remote_refuses_move(&sides.branch, why)))
            }
            Err(error) => Err(error),
        }
    }

    async fn revert(
        &self,
        site: CloneSite<'_>,
        change: &LandedChange,
        message: &str,
    ) -> Result<Reversal, RepositoryError> {
        revert::revert(&self.trees, self.clone_of(site), change, message).await
    }

    async fn undone(
        &self,
        site: CloneSite<'_>,
        since: Option<&CommitId>,
        tip: &CommitId,
        changes: &[LandedChange],
    ) -> Result<Vec<Option<Undoing>>, RepositoryError> {
        undone::undone(Git::of(site), since, tip, changes).await
    }

    async fn goal_tip(&self, site: CloneSite<'_>, branch: &str) -> Result<Option<GoalTip>, RepositoryError> {
        goal_branch::tip(site, branch).await
    }

    async fn move_goal_branch(
        &self,
        site: CloneSite<'_>,
        branch: &str,
        from: Option<&GoalTip>,
        to: &GoalTip,
    ) -> Result<bool, RepositoryError> {
        goal_branch::move_to(Git::of(site), branch, from, to).await
    }
}
