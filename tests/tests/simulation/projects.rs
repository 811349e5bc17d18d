//! Clones, checks and pushes, around which the process may die too, and what must hold of them and of `after`.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use concierge_ports::outbound::checks::{CheckPlace, CheckRun, Checks, Contraband, OwnChange, SharedFinder, Withheld};
use concierge_ports::outbound::clones::{Clones, LandedWork, OurRef};
use concierge_ports::outbound::gathering::{DiffLimits, LogEnd};
use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::outbound::repositories::{CloneSite, Delivery, FileChange, Protection, RepositoryError, WorkTree};
use concierge_ports::outbound::shell::{CommandOutput, Environment};
use concierge_ports::records::checkout::{Base, Checkout, Project, Pushed};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::LandPolicy;
use concierge_ports::records::result::Changes;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::why::Why;
use concierge_tests::{FakeRepositories, is_revert};

use crate::engine::{now, pause};
use crate::fairness::{self, Fault};
use crate::ports::{Sabotage, Unreliable};
use crate::{World, ci_changes, proofs, reverts};

pub const PROJECT: &str = "site";
/// A commit whose name begins with this fails the check.
pub const BROKEN: &str = "broken";
/// Such a commit holds a private key.
pub const LEAKY: &str = "leaky";
/// Such a base fails the check, and so does all that is built on it.
pub const RED: &str = "red";

fn is_on_red_base(checkout: &Checkout) -> bool {
    checkout.base.as_ref().is_some_and(|base| base.commit.starts_with(RED))
}

fn is_deliverable(commit: &str) -> bool {
    !commit.starts_with(BROKEN) && !commit.starts_with(LEAKY)
}

pub fn project(pull_requests: bool, lands_by_itself: bool) -> Project {
    let land = if lands_by_itself { LandPolicy::Auto } else { LandPolicy::Manual };
    let (check, github, copy) = (Some("check".into()), Some("acme/site".into()), vec![".env".into()]);
    Project { check, github, copy, pull_requests, land, preview: Some("serve".into()), ..Project::default() }
}

pub struct UnreliableRepositories(pub Arc<Unreliable>, pub Arc<FakeRepositories>);

impl UnreliableRepositories {
    pub fn bases_in(&self, commit: &str) -> BTreeSet<CommitId> {
        self.0.weather.lock().unwrap().merges.ancestry.of(commit)
    }

    /// Each worker rebases when it is asked to, and merges a red base that has moved.
    fn note_history(&self, CloneSite { ticket, checkout, .. }: CloneSite<'_>, commit: &str) {
        let base = self.bases_in(&checkout.base.as_ref().unwrap().commit);
        let history = {
            let mut state = self.0.state.lock().unwrap();
            let history = state.from_bases.entry(ticket.clone()).or_default();
            if !checkout.leaves_behind.is_empty() {
                *history = base;
            } else if checkout.checks.has_heard_of_red_base {
                history.extend(base);
            }
            history.clone()
        };
        self.0.weather.lock().unwrap().merges.ancestry.collected(commit, history);
    }

    /// A call that reads the project's repository, and whose failure counts against no Ticket.
    async fn read<T>(&self, call: impl Future<Output = Result<T, RepositoryError>>) -> Result<T, RepositoryError> {
        pause().await;
        if self.0.strikes() { Err(RepositoryError::Failed(Why::quote("lost"))) } else { call.await }
    }

    pub async fn call<T>(
        &self,
        site: CloneSite<'_>,
        call: impl Future<Output = Result<T, RepositoryError>>,
    ) -> Result<T, RepositoryError> {
        pause().await;
        let outcome = call.await;
        let is_earlier = fairness::earlier(site.checkout).any(|earlier| earlier == site.ticket);
        let victim = if is_earlier { fairness::heir_of(site.ticket) } else { site.ticket.clone() };
        let hit = |fault| self.0.weather.lock().unwrap().hit(&victim, fault);
        if let Err(RepositoryError::Unreachable(_)) = outcome {
            hit(Fault::Remote);
        }
        pause().await;
        match outcome {
            Err(RepositoryError::Unreachable(why)) if self.0.sabotage == Some(Sabotage::OutageIsFailure) => {
                Err(RepositoryError::Failed(why))
            }
            _ if self.0.strikes() => {
                hit(Fault::Once);
                Err(RepositoryError::Failed(Why::quote("lost")))
            }
            outcome => outcome,
        }
    }
}

#[async_trait]
impl Clones for UnreliableRepositories {
    fn environment(&self, ticket: &TicketId) -> Environment {
        self.1.environment(ticket)
    }

    async fn current_base(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError> {
        self.call(site, self.1.current_base(site)).await
    }

    async fn check_out(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError> {
        self.call(site, async {
            if self.1.work_tree(site).await.is_err() {
                // Nothing is left of a clone that was removed.
                let mut state = self.0.state.lock().unwrap();
                state.started_from.remove(site.ticket);
                state.from_bases.remove(site.ticket);
            }
            let (first, base) = (self.1.check_out(site).await?, self.1.current_base(site).await?);
            // A real clone keeps its base when the step is repeated.
            let base = self.0.state.lock().unwrap().started_from.entry(site.ticket.clone()).or_insert(base).clone();
            if self.1.work_tree(site).await?.commit == first.commit {
                self.1.commit(site.ticket, &base.commit);
            }
            // The engine's revert and a goal's branch have no clone from which a history could be inherited.
            let start = site.checkout.from.as_ref().and_then(|from| from.commit.as_ref());
            let start = start.filter(|it| is_revert(it) || site.checkout.gathers.is_some()).unwrap_or(&base.commit);
            let (own, clones) = (self.bases_in(start), &mut self.0.state.lock().unwrap().from_bases);
            let inherited = site.checkout.from.as_ref().and_then(|from| clones.get(&from.ticket)).cloned();
            clones.entry(site.ticket.clone()).or_insert(inherited.unwrap_or(own));
            Ok(base)
        })
        .await
    }

    async fn run_setup(&self, site: CloneSite<'_>, command: &str) -> Result<CommandOutput, RepositoryError> {
        self.call(site, self.1.run_setup(site, command)).await
    }

    async fn stop_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError> {
        pause().await;
        self.1.stop_clone(ticket).await
    }

    async fn resume_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError> {
        self.1.resume_clone(ticket).await
    }

    async fn work_tree(&self, site: CloneSite<'_>) -> Result<WorkTree, RepositoryError> {
        self.call(site, self.1.work_tree(site)).await
    }

    async fn pulled_base(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Option<CommitId>, RepositoryError> {
        self.1.pulled_base(site, commit).await
    }

    async fn merge_base(
        &self,
        site: CloneSite<'_>,
        own: &CommitId,
        base: &Base,
    ) -> Result<Option<CommitId>, RepositoryError> {
        let conflicts = own.ends_with(['0', '5']);
        self.call(site, async { if conflicts { Ok(None) } else { self.1.merge_base(site, own, base).await } }).await
    }

    async fn sign_commits(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        kept: &[CommitId],
    ) -> Result<Option<CommitId>, RepositoryError> {
        self.call(site, self.1.sign_commits(site, commit, kept)).await
    }

    async fn is_signed_copy(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        copy: &CommitId,
    ) -> Result<bool, RepositoryError> {
        self.call(site, self.1.is_signed_copy(site, commit, copy)).await
    }

    async fn collect(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<String, RepositoryError> {
        self.call(site, async {
            let is_head = self.1.work_tree(site).await?.commit == *commit;
            self.note_history(site, commit);
            if is_head {
                self.1.collect(site, commit).await
            } else {
                Err(RepositoryError::Failed(Why::quote("it moved")))
            }
        })
        .await
    }

    async fn keep_unchecked(&self, site: CloneSite<'_>) -> Result<Option<CommitId>, RepositoryError> {
        self.call(site, self.1.keep_unchecked(site)).await
    }

    async fn history(
        &self,
        project: &Project,
        bases: &[CommitId],
        commit: &CommitId,
        limits: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError> {
        self.read(self.1.history(project, bases, commit, limits)).await
    }

    async fn diff_between(
        &self,
        project: &Project,
        from: &CommitId,
        to: &CommitId,
        limits: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError> {
        self.read(self.1.diff_between(project, from, to, limits)).await
    }

    async fn file_content(
        &self,
        project: &Project,
        object: &str,
        most: u64,
    ) -> Result<Option<Vec<u8>>, RepositoryError> {
        self.read(self.1.file_content(project, object, most)).await
    }

    async fn is_referenced(&self, project: &Project, commit: &CommitId) -> bool {
        self.1.is_referenced(project, commit).await
    }

    async fn unsaved_work(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        self.1.unsaved_work(site).await
    }

    async fn left_refs(
        &self,
        project: &Project,
        work: &LandedWork,
        remove: bool,
    ) -> Result<Vec<OurRef>, RepositoryError> {
        pause().await;
        if self.0.sabotage == Some(Sabotage::GreedyCleanup) {
            let cloned = Vec::from_iter(self.1.trees.lock().unwrap().keys().cloned());
            self.1.cleaned.lock().unwrap().extend(cloned.into_iter().map(|id| (id, work.clone())));
        }
        let found = self.1.left_refs(project, work, remove).await;
        pause().await;
        found
    }

    async fn add_worktree(
        &self,
        project: &Project,
        ticket: &TicketId,
        commit: &CommitId,
        directory: Option<&str>,
    ) -> Result<String, RepositoryError> {
        self.1.add_worktree(project, ticket, commit, directory).await
    }

    async fn hide_setup_changes(&self, site: CloneSite<'_>) -> Result<Vec<String>, RepositoryError> {
        self.1.hide_setup_changes(site).await
    }

    async fn delivery(&self, site: CloneSite<'_>) -> Result<Delivery, RepositoryError> {
        self.call(site, self.1.delivery(site)).await
    }
}

#[async_trait]
impl Checks for UnreliableRepositories {
    async fn screen_commits(
        &self,
        site: CloneSite<'_>,
        _: Option<&CommitId>,
        _: &SharedFinder,
    ) -> Result<Vec<Withheld>, RepositoryError> {
        self.call(site, async {
            let is_leaky = self.1.trees.lock().unwrap().get(site.ticket).is_some_and(|it| it.commit.starts_with(LEAKY));
            Ok(is_leaky
                .then(|| Withheld { file: Some("key".into()), what: Contraband::PrivateKey })
                .into_iter()
                .collect())
        })
        .await
    }

    async fn check(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        _: CheckPlace,
        _: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError> {
        assert!(!commit.starts_with(LEAKY), "invariant 5: a key has left the clone of {}", site.ticket);
        let is_red = commit.starts_with(BROKEN) || commit.starts_with(RED) || is_on_red_base(site.checkout);
        let is_red = self.0.weather.lock().unwrap().merges.check(commit, site.claim != Some(commit)).unwrap_or(is_red);
        let is_red = is_red || proofs::fails(commit);
        let run = CheckRun {
            output: CommandOutput { exit_code: Some(is_red.into()), ..CommandOutput::default() },
            ..CheckRun::default()
        };
        self.call(site, async { Ok(run) }).await
    }

    async fn protection(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Protection, RepositoryError> {
        self.1.protection(site, commit).await
    }

    async fn changes(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Vec<FileChange>, RepositoryError> {
        self.call(site, self.1.changes(site, commit)).await
    }

    async fn own_change(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<OwnChange, RepositoryError> {
        let mut change = self.call(site, self.1.own_change(site, commit)).await?;
        change.files.extend(proofs::test_file(commit).filter(|_| self.0.sabotage != Some(Sabotage::BlindToTests)));
        Ok(change)
    }

    async fn read_texts(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        paths: &[String],
    ) -> Result<Vec<String>, RepositoryError> {
        self.call(site, self.1.read_texts(site, commit, paths)).await
    }

    async fn with_files_of(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        source: &CommitId,
        paths: &[String],
    ) -> Result<CommitId, RepositoryError> {
        self.call(site, self.1.with_files_of(site, commit, source, paths)).await
    }

    async fn screen_work_so_far(
        &self,
        site: CloneSite<'_>,
        secrets: &SharedFinder,
    ) -> Result<Result<CommitId, Vec<Withheld>>, RepositoryError> {
        let withheld = self.screen_commits(site, None, secrets).await?;
        if withheld.is_empty() { self.1.screen_work_so_far(site, secrets).await } else { Ok(Err(withheld)) }
    }

    async fn protected(&self, _: CloneSite<'_>, commit: &CommitId) -> Result<Vec<String>, RepositoryError> {
        let is_blind = self.0.sabotage == Some(Sabotage::BlindToProtection);
        let is_protected = self.0.weather.lock().unwrap().merges.is_protected(commit);
        Ok(Vec::from_iter((is_protected && !is_blind).then(|| "Makefile".to_owned())))
    }

    async fn check_log(
        &self,
        ticket: &TicketId,
        commit: &CommitId,
        bytes: u64,
    ) -> Result<Option<LogEnd>, RepositoryError> {
        self.1.check_log(ticket, commit, bytes).await
    }

    async fn setup_log(&self, ticket: &TicketId, secrets: &SharedFinder) -> Result<Option<String>, RepositoryError> {
        self.1.setup_log(ticket, secrets).await
    }
}

#[async_trait]
impl Remotes for UnreliableRepositories {
    async fn probe(&self, project: &Project) -> Result<(), RepositoryError> {
        pause().await;
        let outcome = self.1.probe(project).await;
        pause().await;
        outcome
    }

    async fn unpushed_versions(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<Vec<FileVersion>, RepositoryError> {
        let is_blind = self.0.sabotage == Some(Sabotage::BlindToCi);
        self.call(site, async { Ok(if is_blind { Vec::new() } else { ci_changes::versions(commit) }) }).await
    }

    async fn push(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Pushed, RepositoryError> {
        assert!(is_deliverable(commit), "invariant 5: {} pushed what fails its check", site.ticket);
        assert!(site.checkout.goal_branch.is_none(), "invariant 27: the step {} was pushed", site.ticket);
        self.0.weather.lock().unwrap().accepted.check_push(site.ticket, commit);
        if self.0.strikes() {
            return self.call(site, async { Err(RepositoryError::Declined(Why::quote("a hook says no"))) }).await;
        }
        self.call(site, self.1.push(site, commit)).await
    }

    async fn origin_name(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        self.1.origin_name(site).await
    }

    async fn pull_request_template(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        self.1.pull_request_template(site).await
    }
}

pub fn check_move(world: &World, before: &Ticket, after: &Ticket, was_merged: bool) {
    let id = &after.id;
    if before.has(Hold::Dependency) && !after.has(Hold::Dependency) && after.status().is_open() {
        let is_done = |earlier| now(world.ticket(earlier)).status() == Status::Done;
        assert!(after.state.after.iter().all(is_done), "invariant 5: {id} was released too early");
    }
    let has_finished = before.status().is_open() && after.status() == Status::Done && !was_merged;
    // The engine's revert is checked in the merge queue, which invariant 11 watches.
    let needs_check = has_finished && !reverts::is_by_engine(after);
    let Some(checkout) = after.state.checkout.as_ref().filter(|_| needs_check) else { return };
    let result = checkout.result.as_ref().filter(|result| is_deliverable(&result.commit));
    let result = result.filter(|result| checkout.remarks.is_no_change || result.checked && !is_on_red_base(checkout));
    let result = result.unwrap_or_else(|| panic!("invariant 5: {id} is done with no checked commit"));
    if world.settings.projects[PROJECT].pull_requests && checkout.goal_branch.is_none() && !result.diffstat.is_empty() {
        let is_pushed = world.repositories.pushed.lock().unwrap().contains_key(&checkout.branch);
        let is_opened = world.feed.far().pull_requests.contains(&checkout.branch);
        assert!(is_pushed && is_opened, "invariant 5: {id} is done with no pull request");
    }
}
