//! The Repositories port: a clone for each Ticket, and the way of its commits back to the project.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::checks::{CheckPlace, CheckRun, SharedFinder, Withheld};
use concierge_ports::outbound::gathering::{DiffLimits, LogEnd};
use concierge_ports::outbound::repositories::{
    CloneSite, FileChange, Landings, Protection, Repositories, RepositoryError, WorkTree,
};
use concierge_ports::outbound::shell::{CommandOutput, Environment, Shell};
use concierge_ports::records::checkout::{Base, Checkout, Lineage, Project, Pushed, Stage, branch_of, unchecked_of};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::result::Changes;

use crate::checks::trees::Trees;
use crate::git::{FETCH, Git, failed, is_commit_name};
use crate::inside::{Inside, quoted};
use crate::landing::Lander;
use crate::source::Source;
use crate::working_copy::{self, Start, layers};
use crate::{
    Directories, after_setup, caches, changes, checks, history, port_ranges, protection, publish, remote, screening,
    side_work, start, stopped, undeliverable, unpushed,
};

const DIFFSTAT: [&str; 7] =
    ["-c", "core.quotePath=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--stat=80,50,10"];

pub struct Clones {
    directories: Directories,
    shell: Arc<dyn Shell>,
    trees: Arc<Trees>,
    lander: Lander,
}

fn base_commit(site: CloneSite<'_>) -> &str {
    site.checkout.base.as_ref().map_or("", |base| &base.commit)
}

fn unchecked_ref(ticket: &TicketId) -> String {
    format!("refs/{}", unchecked_of(ticket))
}

impl Clones {
    pub fn new(state_dir: &Path, shell: Arc<dyn Shell>) -> Self {
        let trees = Arc::<Trees>::default();
        let lander = Lander { root: crate::root(state_dir), shell: shell.clone(), trees: trees.clone() };
        Self { directories: Directories::new(state_dir), shell, trees, lander }
    }

    /// Makes a whole working copy of the project, detached at one of its commits: with submodules, large files, the
    /// operator's settings and the files of `copy`. It appears whole or not at all, and `directory` must not exist.
    pub async fn make_copy(&self, site: CloneSite<'_>, directory: &Path, commit: &str) -> Result<(), RepositoryError> {
        working_copy::make(
            &Inside { shell: &*self.shell, directory: directory.into(), site, borrows_as: None },
            &Start::at(commit),
        )
        .await
    }

    /// Turns such a copy into one of another commit, whatever has run in it. The files of `keep` and the caches stay,
    /// and files that are right already keep their times. If it is interrupted, it can be repeated.
    pub async fn move_copy(&self, site: CloneSite<'_>, directory: &Path, commit: &str) -> Result<(), RepositoryError> {
        working_copy::renew(
            &Inside { shell: &*self.shell, directory: directory.into(), site, borrows_as: None },
            &Start::at(commit),
        )
        .await
    }

    fn inside<'a>(&'a self, ticket: &TicketId, site: CloneSite<'a>) -> Inside<'a> {
        Inside { shell: &*self.shell, directory: self.directories.path(ticket), site, borrows_as: None }
    }

    /// An earlier Ticket's last commit, brought into the project's repository. `None` if it is nowhere on this host.
    async fn commit_of(
        &self,
        site: CloneSite<'_>,
        base: &Base,
        Lineage { ticket, commit }: &Lineage,
    ) -> Result<Option<String>, RepositoryError> {
        let git = Git::of(site);
        if let Some(commit) = commit
            && let Some(found) = git.commit(commit).await?
        {
            return Ok(Some(found));
        }
        // Git runs what that Ticket's worker has set up, so it gets that Ticket's sandbox.
        let earlier = self.inside(ticket, CloneSite { ticket, ..site });
        if !earlier.directory.join(".git").exists() {
            return pushed(site, &site.project.branch_of(ticket)).await;
        }
        let head = earlier.export(git, &start::recorded(&earlier.directory).as_ref().unwrap_or(base).commit).await?;
        git.run(&["update-ref", &unchecked_ref(ticket), &head]).await?;
        Ok(Some(head))
    }

    /// Points the Ticket's branch at the commit. A branch that the operator has checked out or added to stays as it is.
    async fn move_branch(&self, site: CloneSite<'_>, commit: &str) -> Result<(), RepositoryError> {
        let (git, branch) = (Git::of(site), branch_of(site.ticket));
        match git.commit(&format!("refs/heads/{branch}")).await? {
            Some(tip) if tip == commit => Ok(()),
            Some(tip) if !self.inside(site.ticket, site).has(&tip).await => {
                Err(failed(format!("{branch} has commits of yours, so it was not moved")))
            }
            // Unlike `update-ref`, this refuses a branch that is checked out.
            _ => git.run(&["branch", "--force", "--no-track", &branch, commit]).await.map(drop),
        }
    }
}

/// The last commit that was pushed to that branch, by anyone.
async fn pushed(site: CloneSite<'_>, branch: &str) -> Result<Option<String>, RepositoryError> {
    let reference = if site.project.pushes() { Git::of(site).fetch(branch).await? } else { None };
    match reference {
        Some(reference) => Git::of(site).commit(&reference).await,
        None => Ok(None),
    }
}

#[async_trait]
impl Repositories for Clones {
    fn environment(&self, ticket: &TicketId) -> Environment {
        let directory = self.directories.path(ticket);
        caches::environment(&directory).into_iter().chain(port_ranges::environment(&directory)).collect()
    }

    fn landings(&self) -> Option<&dyn Landings> {
        Some(&self.lander)
    }

    async fn check_out(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError> {
        let (directory, git, checkout) = (self.directories.path(site.ticket), Git::of(site), site.checkout);
        let base = start::base(git, site.project, checkout).await?;
        if let Some(recorded) = start::recorded(&directory) {
            return start::within(git, base, &recorded.commit).await;
        }
        let inherited = match &checkout.from {
            Some(from) => self.commit_of(site, &base, from).await?,
            None => None,
        };
        let first = match (inherited, pushed(site, &checkout.branch).await?) {
            (Some(ours), Some(theirs)) => {
                // Commits that were pushed are the remote's to rewrite. Others are kept, and the worker merges later.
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
        working_copy::make(&self.inside(site.ticket, site), &start).await?;
        Ok(base)
    }

    async fn run(&self, site: CloneSite<'_>, command: &str) -> Result<CommandOutput, RepositoryError> {
        let clone = self.inside(site.ticket, site);
        clone.run(Stage::Setup, &clone.directory, &checks::strict::command(command)).await
    }

    async fn stop_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError> {
        stopped::stop(self.directories.path(ticket)).await
    }

    async fn resume_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError> {
        stopped::resume(self.directories.path(ticket)).await
    }

    async fn set_aside_setup(&self, site: CloneSite<'_>) -> Result<Vec<String>, RepositoryError> {
        if site.project.setup.is_none() {
            return Ok(Vec::new());
        }
        let inside = self.inside(site.ticket, site);
        let changed = after_setup::set_aside(&inside).await?;
        after_setup::hand_on_caches(&inside).await;
        Ok(changed)
    }

    async fn undeliverable(&self, site: CloneSite<'_>) -> Result<Vec<String>, RepositoryError> {
        undeliverable::all(&self.inside(site.ticket, site)).await
    }

    async fn work_tree(&self, site: CloneSite<'_>) -> Result<WorkTree, RepositoryError> {
        self.inside(site.ticket, site).work_tree().await
    }

    async fn collect(&self, site: CloneSite<'_>, commit: &str) -> Result<String, RepositoryError> {
        let (git, base) = (Git::of(site), base_commit(site));
        if let Some(why) = undeliverable::copied_files(&self.inside(site.ticket, site), commit).await?.pop() {
            return Err(failed(why));
        }
        if self.inside(site.ticket, site).export(git, base).await? != commit {
            return Err(failed("the check has moved the branch"));
        }
        // With a pull request, the result is on the remote whatever the operator does with the local branches.
        let moved = self.move_branch(site, commit).await;
        if !site.project.pushes() {
            moved?;
        }
        // An earlier Ticket's branch follows its pull request, unless the operator has made it their own.
        if site.checkout.branch != branch_of(site.ticket) {
            let refspec = format!("{commit}:refs/heads/{}", site.checkout.branch);
            git.ask(&[&FETCH[..], &[".", &refspec]].concat()).await?;
        }
        if site.checkout.unchecked.is_some() {
            git.run(&["update-ref", "-d", &unchecked_ref(site.ticket)]).await?;
        }
        let fork = git.ask(&["merge-base", base, commit]).await?;
        git.run(&[&DIFFSTAT[..], &[fork.as_deref().unwrap_or(base), commit, "--"]].concat()).await
    }

    async fn unpushed_versions(&self, site: CloneSite<'_>, commit: &str) -> Result<Vec<FileVersion>, RepositoryError> {
        unpushed::versions(Git::of(site), commit, &unpushed::on_remote(site).await?).await
    }

    async fn push(&self, site: CloneSite<'_>, commit: &str) -> Result<(), RepositoryError> {
        // Version 1.0.0 had no error for a refusal.
        match self.publish(site, commit).await {
            Err(RepositoryError::Refused(why) | RepositoryError::Declined(why)) => Err(RepositoryError::Failed(why)),
            outcome => outcome.map(drop),
        }
    }

    async fn publish(&self, site: CloneSite<'_>, commit: &str) -> Result<Pushed, RepositoryError> {
        match publish::publish(site, commit).await {
            Err(error @ (RepositoryError::Failed(_) | RepositoryError::Refused(_))) => {
                self.reach(site.project).await.and(Err(error))
            }
            outcome => outcome,
        }
    }

    async fn origin_name(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        remote::origin_name(Git::of(site)).await
    }

    async fn template(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        publish::template(Git::of(site), base_commit(site)).await
    }

    async fn reach(&self, project: &Project) -> Result<(), RepositoryError> {
        let git = Git { directory: Path::new(&project.path), limit: Duration::from_secs(30) };
        let was_another = layers::try_again(git, &self.directories.root).await?;
        if was_another && !project.pushes() || git.ask(&["remote", "get-url", "origin"]).await?.is_none() {
            return Ok(());
        }
        git.ask_origin(&["ls-remote", "origin", "HEAD"]).await.map(drop)
    }

    async fn admit(&self, site: CloneSite<'_>, secrets: &SharedFinder) -> Result<Vec<Withheld>, RepositoryError> {
        let clone = self.inside(site.ticket, site);
        if !clone.directory.join(".git").exists() {
            return Ok(Vec::new());
        }
        let base = match site.checkout.base.clone().or_else(|| start::recorded(&clone.directory)) {
            Some(base) => base,
            None => self.current_base(site).await?,
        };
        screening::admit(&clone, Git::of(site), &base.commit, secrets).await
    }

    async fn check(
        &self,
        site: CloneSite<'_>,
        commit: &str,
        place: CheckPlace,
        secrets: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError> {
        checks::run(&self.trees, self.inside(site.ticket, site), commit, place, secrets).await
    }

    async fn protected(&self, site: CloneSite<'_>, commit: &str) -> Result<Vec<String>, RepositoryError> {
        let (git, base) = (Git::of(site), base_commit(site));
        let fork = git.ask(&["merge-base", base, commit]).await?;
        protection::changed(git, site.project, fork.as_deref().unwrap_or(base), commit).await
    }

    async fn protection(&self, site: CloneSite<'_>, commit: &str) -> Result<Protection, RepositoryError> {
        let (git, project) = (Git::of(site), site.project);
        let by_default = protection::listed(git, project, commit).await?;
        Ok(Protection { by_default, unmatched: protection::unmatched(git, project, commit).await? })
    }

    async fn changes(&self, site: CloneSite<'_>, commit: &str) -> Result<Vec<FileChange>, RepositoryError> {
        changes::of(Git::of(site), base_commit(site), commit).await
    }

    async fn current_base(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError> {
        // The operator may have checked out another branch since.
        let name = site.checkout.base.as_ref().map(|base| base.name.clone());
        let checkout = Checkout { asked_base: site.checkout.asked_base.clone().or(name), ..site.checkout.clone() };
        start::base(Git::of(site), site.project, &checkout).await
    }

    async fn pulled_base(&self, site: CloneSite<'_>, commit: &str) -> Result<Option<String>, RepositoryError> {
        start::pulled(site, commit).await
    }

    async fn merge_base(&self, site: CloneSite<'_>, own: &str, base: &Base) -> Result<Option<String>, RepositoryError> {
        Source::open(Git::of(site)).await?.fetch_history(&base.commit, base_commit(site)).await?;
        let subject = format!("Merge {} into {}", base.name, branch_of(site.ticket));
        let [own, base, subject] = [own, &base.commit, &subject].map(quoted);
        let script = format!("own={own} base={base} subject={subject}\n{}", include_str!("scripts/merge_base.sh"));
        let merged = self.inside(site.ticket, site).script(&script).await?.trim().to_owned();
        Ok(is_commit_name(&merged).then_some(merged))
    }

    async fn keep_unchecked(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        let (git, clone) = (Git::of(site), self.inside(site.ticket, site));
        if !clone.directory.join(".git").exists() {
            return Ok(None);
        }
        let head = clone.script("git rev-parse --verify HEAD").await?.trim().to_owned();
        if !is_commit_name(&head) || git.contains(base_commit(site), &head).await? {
            return Ok(None);
        }
        git.run(&["update-ref", &unchecked_ref(site.ticket), &head]).await.map(|_| Some(head))
    }

    async fn history(
        &self,
        project: &Project,
        base: &str,
        commit: &str,
        limits: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError> {
        let git = Git { directory: Path::new(&project.path), limit: Duration::from_mins(5) };
        history::between(git, base, commit, limits).await
    }

    async fn check_log(&self, ticket: &TicketId, commit: &str, bytes: u64) -> Result<Option<LogEnd>, RepositoryError> {
        if !is_commit_name(commit) {
            return Ok(None);
        }
        let (clone, commit) = (self.directories.path(ticket), commit.to_owned());
        crate::blocking(move || checks::kept_log::end(&clone, &commit, bytes)).await.map_err(failed)
    }

    async fn keeps(&self, project: &Project, commit: &str) -> bool {
        let git = Git { directory: Path::new(&project.path), limit: Duration::from_mins(1) };
        git.keeps(commit).await
    }

    async fn side_work(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        side_work::first(&self.directories.path(site.ticket), site).await
    }
}
