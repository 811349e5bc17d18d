//! The Clones port: a clone for each Ticket, and bringing its commits into the project's repository.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::clones::{Clones, LandedWork, OurRef};
use concierge_ports::outbound::gathering::DiffLimits;
use concierge_ports::outbound::repositories::{CloneSite, Delivery, RepositoryError, WorkTree};
use concierge_ports::outbound::shell::{CommandOutput, Environment};
use concierge_ports::records::checkout::{Base, Lineage, Project, Stage, branch_of, unchecked_of};
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::result::Changes;
use concierge_ports::records::ticket::Permission;
use concierge_ports::why;

use crate::checks::{log, strict};
use crate::commits::signing;
use crate::git::{FETCH, Git, failed, is_commit_name};
use crate::remotes::remote;
use crate::repositories::Repositories;
use crate::sandboxed::quoted;
use crate::source_repository::SourceRepository;
use crate::working_copy::{self, Start};
use crate::{
    after_setup, base, caches, export, history, left_refs, port_ranges, stopped, undeliverable, unsaved_work, worktree,
};

const DIFFSTAT: [&str; 7] =
    ["-c", "core.quotePath=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--stat=80,50,10"];

fn unchecked_ref(ticket: &TicketId) -> String {
    format!("refs/{}", unchecked_of(ticket))
}

fn git_without_site(project: &Project) -> Git<'_> {
    Git { directory: Path::new(&project.path), limit: Duration::from_mins(5) }
}

impl Repositories {
    /// Brings an earlier Ticket's last commit into the project's repository, and returns it. Returns `None` if it is
    /// nowhere on this host.
    async fn commit_of(
        &self,
        site: CloneSite<'_>,
        base: &Base,
        Lineage { ticket, commit }: &Lineage,
    ) -> Result<Option<CommitId>, RepositoryError> {
        let git = Git::of(site);
        if let Some(commit) = commit
            && let Some(found) = git.commit(commit).await?
        {
            return Ok(Some(found));
        }
        // Git obeys the settings that the earlier Ticket's worker wrote, so it runs in that Ticket's sandbox.
        let earlier = self.clone_of(CloneSite { ticket, ..site });
        // A known commit has been screened, and whatever the clone has gained since has not.
        if !earlier.directory.join(".git").exists()
            || commit.is_some() && Some(earlier.commit("HEAD").await?) != *commit
        {
            return pushed(site, &site.project.branch_of(ticket)).await;
        }
        let head = earlier.export(git, &base::recorded(&earlier.directory).as_ref().unwrap_or(base).commit).await?;
        git.run(&["update-ref", &unchecked_ref(ticket), &head]).await?;
        Ok(Some(head))
    }

    /// Points the Ticket's branch at the commit. A branch that the operator has checked out or added to stays as it is.
    async fn move_branch(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<(), RepositoryError> {
        let git = Git::of(site);
        let branch = branch_of(site.ticket);
        match git.commit(&format!("refs/heads/{branch}")).await? {
            Some(tip) if tip == *commit => Ok(()),
            Some(tip) if !self.clone_of(site).has(&tip).await => Err(failed(why::branch_has_own_commits(&branch))),
            // Unlike `update-ref`, `git branch` refuses to move a branch that is checked out.
            _ => git.run(&["branch", "--force", "--no-track", &branch, commit]).await.map(drop),
        }
    }
}

/// Summarises the commit's own change, without the results that it builds on.
pub async fn diffstat(site: CloneSite<'_>, commit: &CommitId) -> Result<String, RepositoryError> {
    let git = Git::of(site);
    let start = history::own_start(site, commit, &[]).await?;
    git.run(&[&DIFFSTAT[..], &[start.tree.as_str(), commit.as_str(), "--"]].concat()).await
}

/// Returns the commit of that branch on `origin`, whoever pushed it.
async fn pushed(site: CloneSite<'_>, branch: &str) -> Result<Option<CommitId>, RepositoryError> {
    let reference = if site.project.pushes() { Git::of(site).fetch(branch).await? } else { None };
    match reference {
        Some(reference) => Git::of(site).commit(&reference).await,
        None => Ok(None),
    }
}

#[async_trait]
impl Clones for Repositories {
    fn environment(&self, ticket: &TicketId) -> Environment {
        let directory = self.directory(ticket);
        caches::environment(&directory).into_iter().chain(port_ranges::environment(&directory)).collect()
    }

    async fn current_base(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError> {
        base::current(site).await
    }

    async fn check_out(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError> {
        let directory = self.directory(site.ticket);
        let git = Git::of(site);
        let checkout = site.checkout;
        let base = base::resolve(git, site.project, checkout).await?;
        if let Some(recorded) = base::recorded(&directory) {
            return base::started_from(git, base, &recorded.commit).await;
        }
        let inherited = match &checkout.from {
            Some(from) => self.commit_of(site, &base, from).await?,
            None => None,
        };
        let first = match (inherited, pushed(site, &checkout.branch).await?) {
            (Some(ours), Some(theirs)) => {
                // The remote may rewrite commits that were pushed, so its branch wins over those. Unpushed commits are
                // kept, and the worker merges the remote's later.
                let was_pushed = checkout.from.as_ref().is_some_and(|from| from.commit.is_some());
                let keeps_ours = if was_pushed {
                    git.contains(&ours, &theirs).await?
                } else {
                    !git.contains(&theirs, &ours).await?
                };
                if keeps_ours { ours } else { theirs }
            }
            (None, None) if let Some(Lineage { ticket, commit: Some(_) }) = &checkout.from => {
                return Err(RepositoryError::Lost(ticket.clone()));
            }
            (ours, theirs) => ours.or(theirs).unwrap_or_else(|| base.commit.clone()),
        };
        let head_of = |ticket| format!("refs/heads/{}", branch_of(ticket));
        let mut refs = Vec::new();
        for other in &checkout.beside {
            match self.commit_of(site, &base, other).await? {
                Some(commit) => refs.push((head_of(&other.ticket), commit)),
                None if other.commit.is_some() => return Err(RepositoryError::Lost(other.ticket.clone())),
                None => {}
            }
        }
        // A worker that merges the base must get the remote's, without what the operator has not pushed.
        if let Some(theirs) = &checkout.theirs {
            let target = remote::fetch_base(git, site.project, &theirs.base).await?.unwrap_or_default();
            refs.extend(
                git.commit(&target).await?.map(|commit| (format!("refs/remotes/origin/{}", theirs.base), commit)),
            );
        } else if site.project.pushes() && base.name != "HEAD" {
            refs.extend(
                ["heads", "remotes/origin"].map(|kind| (format!("refs/{kind}/{}", base.name), base.commit.clone())),
            );
        }
        let start =
            Start { commit: &first, branch: Some(&branch_of(site.ticket)), refs, base: Some(&base), is_whole: false };
        working_copy::make(&self.clone_of(site), &start).await?;
        Ok(base)
    }

    async fn run_setup(&self, site: CloneSite<'_>, command: &str) -> Result<CommandOutput, RepositoryError> {
        let clone = self.clone_of(site);
        let mut command = strict::command(command);
        if site.permission != Permission::ReadOnly {
            command = log::with_passing_log_file(&command);
        }
        let mut ran = clone.run(Stage::Setup, &clone.directory, &command).await?;
        // A command that was killed has not printed its log.
        if ran.timed_out || ran.exit_code.is_none() {
            ran.stdout.insert_str(0, &log::raw_end(&clone.directory).unwrap_or_default());
        }
        Ok(ran)
    }

    async fn hide_setup_changes(&self, site: CloneSite<'_>) -> Result<Vec<String>, RepositoryError> {
        if site.project.setup.is_none() {
            return Ok(Vec::new());
        }
        let sandbox = self.clone_of(site);
        let changed = after_setup::hide_changes(&sandbox).await?;
        after_setup::save_cache_seed(&sandbox).await;
        Ok(changed)
    }

    async fn stop_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError> {
        stopped::stop(self.directory(ticket)).await
    }

    async fn resume_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError> {
        stopped::resume(self.directory(ticket)).await
    }

    async fn work_tree(&self, site: CloneSite<'_>) -> Result<WorkTree, RepositoryError> {
        self.clone_of(site).work_tree().await
    }

    async fn delivery(&self, site: CloneSite<'_>) -> Result<Delivery, RepositoryError> {
        undeliverable::inspect(&self.clone_of(site)).await
    }

    async fn pulled_base(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Option<CommitId>, RepositoryError> {
        base::pulled(site, commit).await
    }

    async fn merge_base(
        &self,
        site: CloneSite<'_>,
        own: &CommitId,
        base: &Base,
    ) -> Result<Option<CommitId>, RepositoryError> {
        SourceRepository::open(Git::of(site)).await?.fetch_history(&base.commit, base::commit(site)).await?;
        let subject = format!("Merge {} into {}", base.name, branch_of(site.ticket));
        let [own, base, subject] = [own.as_str(), &base.commit, &subject].map(quoted);
        let script = format!("own={own} base={base} subject={subject}\n{}", include_str!("scripts/merge_base.sh"));
        let merged = CommitId::from(self.clone_of(site).script(&script).await?.trim());
        Ok(is_commit_name(&merged).then_some(merged))
    }

    async fn sign_commits(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        kept: &[CommitId],
    ) -> Result<Option<CommitId>, RepositoryError> {
        signing::sign(&self.clone_of(site), commit, kept).await
    }

    async fn is_signed_copy(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        copy: &CommitId,
    ) -> Result<bool, RepositoryError> {
        signing::is_signed_copy(Git::of(site), commit, copy).await
    }

    async fn collect(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<String, RepositoryError> {
        let git = Git::of(site);
        if let Some(why) = undeliverable::copied_files(&self.clone_of(site), commit).await?.pop() {
            return Err(failed(why));
        }
        if self.clone_of(site).commit("HEAD").await? != *commit {
            return Err(failed(why::branch_moved_meanwhile()));
        }
        export::require_complete(git, commit).await?;
        // In a project that pushes, the result reaches the remote anyway, so a local branch that cannot be moved is no
        // error.
        let moved = self.move_branch(site, commit).await;
        if !site.project.pushes() {
            moved?;
        }
        // This Ticket adds to an earlier Ticket's pull request. That Ticket's local branch follows, unless the operator
        // has checked it out or added to it.
        if site.checkout.branch != branch_of(site.ticket) {
            let refspec = format!("{commit}:refs/heads/{}", site.checkout.branch);
            git.output(&[&FETCH[..], &[".", &refspec]].concat()).await?;
        }
        if site.checkout.unchecked.is_some() {
            git.run(&["update-ref", "-d", &unchecked_ref(site.ticket)]).await?;
        }
        diffstat(site, commit).await
    }

    async fn keep_unchecked(&self, site: CloneSite<'_>) -> Result<Option<CommitId>, RepositoryError> {
        let git = Git::of(site);
        let clone = self.clone_of(site);
        if !clone.directory.join(".git").exists() {
            return Ok(None);
        }
        let head = clone.commit("HEAD").await?;
        if git.contains(base::commit(site), &head).await? {
            return Ok(None);
        }
        git.run(&["update-ref", &unchecked_ref(site.ticket), &head]).await.map(|_| Some(head))
    }

    async fn history(
        &self,
        project: &Project,
        bases: &[CommitId],
        commit: &CommitId,
        limits: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError> {
        history::own(git_without_site(project), bases, commit, limits).await
    }

    async fn diff_between(
        &self,
        project: &Project,
        from: &CommitId,
        to: &CommitId,
        limits: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError> {
        history::between(git_without_site(project), from, to, limits).await
    }

    async fn file_content(
        &self,
        project: &Project,
        object: &str,
        most: u64,
    ) -> Result<Option<Vec<u8>>, RepositoryError> {
        history::content(git_without_site(project), object, most).await
    }

    async fn is_referenced(&self, project: &Project, commit: &CommitId) -> bool {
        let git = Git { directory: Path::new(&project.path), limit: Duration::from_mins(1) };
        git.is_referenced(commit).await
    }

    async fn unsaved_work(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        unsaved_work::first(&self.directory(site.ticket), site).await
    }

    async fn left_refs(
        &self,
        project: &Project,
        work: &LandedWork,
        remove: bool,
    ) -> Result<Vec<OurRef>, RepositoryError> {
        left_refs::collect(git_without_site(project), project, work, remove).await
    }

    async fn add_worktree(
        &self,
        project: &Project,
        ticket: &TicketId,
        commit: &CommitId,
        directory: Option<&str>,
    ) -> Result<String, RepositoryError> {
        worktree::add(git_without_site(project), project, ticket, commit, directory).await
    }
}
