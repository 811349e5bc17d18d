//! Clones in memory, each with one commit that the test sets.

pub mod landings;
pub mod previews;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use concierge_ports::outbound::checks::{CheckPlace, CheckRun, Checks, Edit, OwnChange, SharedFinder, Withheld};
use concierge_ports::outbound::clones::{Clones, LandedWork, OurRef};
use concierge_ports::outbound::gathering::{DiffLimits, LogEnd};
use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::outbound::repositories::{CloneSite, Delivery, FileChange, Protection, RepositoryError, WorkTree};
use concierge_ports::outbound::shell::{CommandOutput, Environment};
use concierge_ports::records::checkout::{Base, Project, Pushed, Stage, branch_of};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::goal::GoalBranch;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::result::{Changes, Commit};
use concierge_ports::why::Why;
use tokio::sync::Notify;

use self::landings::{FakeBase, is_candidate, is_revert};
use self::previews::FakePreviews;

const SIGNED: &str = "-signed";

fn has_base_files(commit: &str) -> bool {
    ["base", "undone"].contains(&commit)
}

#[derive(Default)]
pub struct FakeRepositories {
    pub trees: Mutex<BTreeMap<TicketId, WorkTree>>,
    /// A command that is listed here fails with that output.
    pub failing: Mutex<BTreeMap<String, String>>,
    /// While set, every push fails with it.
    pub push_error: Mutex<Option<RepositoryError>>,
    /// The projects, by path, whose remote is away.
    pub unreachable: Mutex<Vec<String>>,
    /// Those whose repository gives no diff.
    pub unreadable: Mutex<Vec<String>>,
    /// The remote's commit, by branch.
    pub pushed: Arc<Mutex<BTreeMap<String, String>>>,
    /// While set, that step does not end.
    pub slow: Mutex<Option<Stage>>,
    /// The commits whose check does not end.
    pub endless: Mutex<Vec<String>>,
    /// The commits on which the check fails.
    pub red: Mutex<Vec<String>>,
    /// The commits whose next check fails.
    pub flaky: Mutex<BTreeSet<String>>,
    /// While set, `setup` fails in every check tree.
    pub is_registry_away: Mutex<bool>,
    /// The commits that touch a protected `Makefile`, on any project.
    pub touching: Mutex<Vec<String>>,
    /// Each run of the check that has begun.
    pub checks: Mutex<Vec<(String, CheckPlace)>>,
    /// The tracked files that the check changes.
    pub rewritten: Mutex<Vec<String>>,
    /// By commit.
    pub withheld: Mutex<BTreeMap<String, Withheld>>,
    /// Where the base is, once it has left `base`.
    pub moved_base: Mutex<Option<String>>,
    /// The commits that conflict with a base that has moved.
    pub conflicting: Mutex<Vec<String>>,
    /// By commit. One that is not listed adds a line, with its name.
    pub diffs: Mutex<BTreeMap<String, Result<Vec<FileChange>, RepositoryError>>>,
    /// By commit: the files of its own change. One that is not listed modifies `page`.
    pub edits: Mutex<BTreeMap<String, Vec<(String, Edit)>>>,
    /// By commit and path.
    pub texts: Mutex<BTreeMap<(String, String), String>>,
    /// The commit of each of the operator's worktrees, by its path.
    pub worktrees: Mutex<BTreeMap<String, String>>,
    /// By commit: what its push would bring. A commit of the queue that is not listed brings what its result does.
    pub versions: Mutex<BTreeMap<String, Vec<FileVersion>>>,
    /// The Tickets whose clones have their hooks and settings put away.
    pub stopped: Mutex<BTreeSet<TicketId>>,
    /// While set, a commit gets a signed copy, which is called `<commit>-signed`.
    pub signs: Mutex<bool>,
    /// While set, signing moves the clone's branch and never returns.
    pub hangs_after_signing: Mutex<bool>,
    /// The work whose refs were removed, by its Ticket.
    pub cleaned: Mutex<BTreeMap<TicketId, LandedWork>>,
    pub base: Mutex<FakeBase>,
    pub(crate) previews: Mutex<FakePreviews>,
    /// Tells the world to go on without a slow step, which it takes up again at its next round.
    pub(crate) hangs: Notify,
}

impl FakeRepositories {
    pub fn commit(&self, ticket: &TicketId, commit: &str) {
        self.trees.lock().unwrap().get_mut(ticket).expect("it has a clone").commit = commit.into();
    }

    /// Has that commit give a file that content.
    pub fn change(&self, commit: &str, path: &str, object: &str) {
        let version = FileVersion { path: path.into(), object: object.into() };
        self.versions.lock().unwrap().entry(commit.into()).or_default().push(version);
    }

    /// Has that commit change those files and no others.
    pub fn edit(&self, commit: &str, files: &[(&str, Edit)]) {
        let files = files.iter().map(|&(path, edit)| (path.into(), edit)).collect();
        self.edits.lock().unwrap().insert(commit.into(), files);
    }

    /// Has that commit break the code, and change `tests/old.py` so that the check passes anyway.
    pub fn weaken_test(&self, commit: &str) {
        self.edit(commit, &[("page", Edit::Modified), ("tests/old.py", Edit::Modified)]);
        self.red.lock().unwrap().push(format!("{commit}~base"));
    }

    fn edits_of(&self, commit: &str) -> Vec<(String, Edit)> {
        let usual = || Vec::from_iter((!has_base_files(commit)).then(|| ("page".into(), Edit::Modified)));
        self.edits.lock().unwrap().get(commit).cloned().unwrap_or_else(usual)
    }

    fn fails_now(&self, commit: &str) -> bool {
        let red = self.red.lock().unwrap().clone();
        let is_flake = self.flaky.lock().unwrap().remove(commit);
        is_flake || red.iter().any(|each| each == commit) || self.base.lock().unwrap().has_bad_layer(commit, &red)
    }

    async fn take_time(&self, stage: Stage) {
        let is_slow = *self.slow.lock().unwrap() == Some(stage);
        self.hang_if(is_slow).await;
    }

    async fn hang_if(&self, is_slow: bool) {
        if is_slow {
            self.hangs.notify_one();
            std::future::pending().await
        }
    }
}

#[async_trait]
impl Clones for FakeRepositories {
    fn environment(&self, _: &TicketId) -> Environment {
        Environment::new()
    }

    async fn current_base(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError> {
        if let Some(GoalBranch { name, .. }) = &site.checkout.goal_branch {
            let tip = self.goal_branch(&site.checkout.project, name);
            let tip = tip.ok_or_else(|| RepositoryError::Unusable(Why::quote(format!("{name} is not a branch"))))?;
            return Ok(Base { name: name.clone(), commit: tip.commit });
        }
        let name = self.base.lock().unwrap().renamed_to.clone().unwrap_or("main".into());
        Ok(Base { name, commit: self.base_commit() })
    }

    async fn check_out(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError> {
        let CloneSite { ticket, checkout, project, .. } = site;
        self.take_time(Stage::Clone).await;
        self.probe(project).await?;
        let base = match checkout.goal_branch.as_ref().or(checkout.gathers.as_ref()) {
            Some(_) => self.current_base(site).await?,
            None => Base { name: "main".into(), commit: "base".into() },
        };
        let mut trees = self.trees.lock().unwrap();
        let inherited = checkout.from.as_ref().and_then(|from| match trees.get(&from.ticket) {
            Some(tree) => Some(tree.commit.clone()),
            // The engine's revert and a goal's branch are in the project's repository, and in no clone.
            None => from.commit.clone().filter(|commit| is_revert(commit) || checkout.gathers.is_some()),
        });
        if let Some(from) = checkout.from.as_ref().filter(|from| inherited.is_none() && from.commit.is_some()) {
            return Err(RepositoryError::Lost(from.ticket.clone()));
        }
        let tree = WorkTree {
            branch: branch_of(ticket),
            commit: inherited.unwrap_or(base.commit.clone()),
            uncommitted: Vec::new(),
        };
        trees.entry(ticket.clone()).or_insert(tree);
        Ok(base)
    }

    async fn run_setup(&self, site: CloneSite<'_>, command: &str) -> Result<CommandOutput, RepositoryError> {
        self.take_time(if site.checkout.is_set_up { Stage::Check } else { Stage::Setup }).await;
        let failure = self.failing.lock().unwrap().get(command).cloned();
        Ok(CommandOutput {
            exit_code: Some(failure.is_some().into()),
            stdout: failure.unwrap_or_default(),
            ..CommandOutput::default()
        })
    }

    async fn stop_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError> {
        self.stopped.lock().unwrap().insert(ticket.clone());
        Ok(())
    }

    async fn resume_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError> {
        self.stopped.lock().unwrap().remove(ticket);
        Ok(())
    }

    async fn work_tree(&self, site: CloneSite<'_>) -> Result<WorkTree, RepositoryError> {
        let tree = self.trees.lock().unwrap().get(site.ticket).cloned();
        tree.ok_or_else(|| RepositoryError::Failed(Why::quote("there is no clone")))
    }

    async fn pulled_base(&self, site: CloneSite<'_>, _: &CommitId) -> Result<Option<CommitId>, RepositoryError> {
        Ok(self.moved_base.lock().unwrap().clone().map(CommitId).filter(|_| site.checkout.goal_branch.is_none()))
    }

    async fn merge_base(
        &self,
        site: CloneSite<'_>,
        own: &CommitId,
        base: &Base,
    ) -> Result<Option<CommitId>, RepositoryError> {
        let conflicts = self.conflicting.lock().unwrap().iter().any(|commit| own == commit.as_str());
        Ok((!conflicts)
            .then(|| CommitId(format!("{own}+{}", base.commit)))
            .inspect(|merge| self.commit(site.ticket, merge)))
    }

    async fn sign_commits(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        kept: &[CommitId],
    ) -> Result<Option<CommitId>, RepositoryError> {
        let signs = *self.signs.lock().unwrap();
        if !signs || commit.ends_with(SIGNED) || kept.contains(commit) {
            return Ok(None);
        }
        let copy = format!("{commit}{SIGNED}");
        self.commit(site.ticket, &copy);
        let hangs = *self.hangs_after_signing.lock().unwrap();
        self.hang_if(hangs).await;
        Ok(Some(copy.into()))
    }

    async fn is_signed_copy(
        &self,
        _: CloneSite<'_>,
        commit: &CommitId,
        copy: &CommitId,
    ) -> Result<bool, RepositoryError> {
        Ok(copy.strip_suffix(SIGNED) == Some(commit.as_str()))
    }

    /// The commit `undone` has the files of the base.
    async fn collect(&self, _: CloneSite<'_>, commit: &CommitId) -> Result<String, RepositoryError> {
        Ok(if has_base_files(commit) { "" } else { "1 file changed" }.into())
    }

    async fn keep_unchecked(&self, site: CloneSite<'_>) -> Result<Option<CommitId>, RepositoryError> {
        Ok(self.trees.lock().unwrap().get(site.ticket).map(|tree| tree.commit.clone()).filter(|head| head != "base"))
    }

    async fn history(
        &self,
        project: &Project,
        bases: &[CommitId],
        commit: &CommitId,
        limits: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError> {
        self.diff_between(project, &bases[0], commit, limits).await
    }

    async fn diff_between(
        &self,
        project: &Project,
        base: &CommitId,
        commit: &CommitId,
        _: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError> {
        if self.unreadable.lock().unwrap().contains(&project.path) {
            return Err(RepositoryError::Failed(Why::quote("git says: bad object")));
        }
        let commits = vec![Commit { id: commit.clone(), author: "Worker".into(), message: format!("Make {commit}") }];
        let changes =
            Changes { from: base.clone(), commit: commit.clone(), commits, commits_total: 1, ..Changes::default() };
        Ok((changes, format!("-{base}\n+{commit}\n").into()))
    }

    async fn file_content(&self, _: &Project, _: &str, _: u64) -> Result<Option<Vec<u8>>, RepositoryError> {
        Ok(None)
    }

    async fn is_referenced(&self, _: &Project, _: &CommitId) -> bool {
        true
    }

    async fn unsaved_work(&self, _: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        Ok(None)
    }

    async fn left_refs(&self, _: &Project, work: &LandedWork, remove: bool) -> Result<Vec<OurRef>, RepositoryError> {
        let mut cleaned = self.cleaned.lock().unwrap();
        if cleaned.contains_key(&work.ticket) {
            return Ok(Vec::new());
        }
        if remove {
            cleaned.insert(work.ticket.clone(), work.clone());
        }
        Ok(vec![OurRef { name: branch_of(&work.ticket), spared: None }])
    }

    async fn add_worktree(
        &self,
        project: &Project,
        ticket: &TicketId,
        commit: &CommitId,
        directory: Option<&str>,
    ) -> Result<String, RepositoryError> {
        let path = directory.map_or_else(|| format!("{}-{ticket}", project.path), String::from);
        self.worktrees.lock().unwrap().insert(path.clone(), commit.to_string());
        Ok(path)
    }

    /// No command of this fake changes a file.
    async fn hide_setup_changes(&self, _: CloneSite<'_>) -> Result<Vec<String>, RepositoryError> {
        Ok(Vec::new())
    }

    /// These clones have no submodules and no private files.
    async fn delivery(&self, site: CloneSite<'_>) -> Result<Delivery, RepositoryError> {
        Ok(Delivery { work_tree: self.work_tree(site).await?, undeliverable: Vec::new() })
    }
}

#[async_trait]
impl Checks for FakeRepositories {
    async fn screen_commits(
        &self,
        site: CloneSite<'_>,
        _: Option<&CommitId>,
        _: &SharedFinder,
    ) -> Result<Vec<Withheld>, RepositoryError> {
        let head = self.trees.lock().unwrap().get(site.ticket).map(|tree| tree.commit.clone());
        Ok(head.and_then(|head| self.withheld.lock().unwrap().get(head.as_str()).cloned()).into_iter().collect())
    }

    async fn check(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        place: CheckPlace,
        _: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError> {
        let is_slow = is_candidate(commit) && self.base.lock().unwrap().is_check_slow;
        let is_endless = self.endless.lock().unwrap().contains(&commit.0);
        self.hang_if(is_slow || is_endless).await;
        self.checks.lock().unwrap().push((commit.to_string(), place));
        // `failing` and `slow` are about a worker's check. The queue's has the switches of `FakeBase`.
        let is_claimed = site.claim == Some(commit) && !is_candidate(commit);
        if *self.is_registry_away.lock().unwrap() {
            let output = CommandOutput { exit_code: Some(1), ..CommandOutput::default() };
            return Ok(CheckRun { output, has_setup_failed: true, ..CheckRun::default() });
        }
        let output = match &site.project.check {
            _ if self.fails_now(commit) => {
                CommandOutput { exit_code: Some(1), stdout: format!("{commit} is red"), ..CommandOutput::default() }
            }
            Some(command) if is_claimed => self.run_setup(site, command).await?,
            _ => CommandOutput { exit_code: Some(0), ..CommandOutput::default() },
        };
        Ok(CheckRun { output, rewritten: self.rewritten.lock().unwrap().clone(), ..CheckRun::default() })
    }

    async fn check_log(&self, _: &TicketId, commit: &CommitId, _: u64) -> Result<Option<LogEnd>, RepositoryError> {
        let has_run = self.checks.lock().unwrap().iter().any(|(checked, _)| commit == checked.as_str());
        Ok(has_run.then(|| LogEnd { content: format!("Testing {commit}\n").into(), is_cut: false }))
    }

    async fn setup_log(&self, _: &TicketId, _: &SharedFinder) -> Result<Option<String>, RepositoryError> {
        Ok(Some("Installing\n".into()))
    }

    /// Every commit touches every protected file.
    async fn protected(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Vec<String>, RepositoryError> {
        let touches = self.touching.lock().unwrap().iter().any(|each| commit == each.as_str());
        Ok(if touches { vec!["Makefile".into()] } else { site.project.protect.clone() })
    }

    async fn protection(&self, _: CloneSite<'_>, _: &CommitId) -> Result<Protection, RepositoryError> {
        Ok(Protection::default())
    }

    async fn changes(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Vec<FileChange>, RepositoryError> {
        let line = FileChange { path: "page".into(), added: 1, patch: format!("+{commit}\n"), ..FileChange::default() };
        let is_base = site.checkout.base.as_ref().is_some_and(|base| base.commit == *commit);
        self.diffs.lock().unwrap().get(commit.as_str()).cloned().unwrap_or(Ok(if is_base {
            vec![]
        } else {
            vec![line]
        }))
    }

    async fn own_change(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<OwnChange, RepositoryError> {
        let start = site.checkout.base.as_ref().expect("it has a base").commit.clone();
        Ok(OwnChange { start, files: self.edits_of(commit) })
    }

    async fn read_texts(
        &self,
        _: CloneSite<'_>,
        commit: &CommitId,
        paths: &[String],
    ) -> Result<Vec<String>, RepositoryError> {
        let texts = self.texts.lock().unwrap();
        Ok(paths
            .iter()
            .map(|path| texts.get(&(commit.to_string(), path.clone())).cloned().unwrap_or_default())
            .collect())
    }

    /// The commit is called `<commit>~<source>`.
    async fn with_files_of(
        &self,
        _: CloneSite<'_>,
        commit: &CommitId,
        source: &CommitId,
        _: &[String],
    ) -> Result<CommitId, RepositoryError> {
        Ok(format!("{commit}~{source}").into())
    }

    /// With files that are not committed, the commit is called `<the clone's commit>-so-far`.
    async fn screen_work_so_far(
        &self,
        site: CloneSite<'_>,
        secrets: &SharedFinder,
    ) -> Result<Result<CommitId, Vec<Withheld>>, RepositoryError> {
        let withheld = self.screen_commits(site, None, secrets).await?;
        if !withheld.is_empty() {
            return Ok(Err(withheld));
        }
        let tree = self.work_tree(site).await?;
        Ok(Ok(if tree.uncommitted.is_empty() { tree.commit } else { format!("{}-so-far", tree.commit).into() }))
    }
}

#[async_trait]
impl Remotes for FakeRepositories {
    async fn probe(&self, project: &Project) -> Result<(), RepositoryError> {
        let is_away = self.unreachable.lock().unwrap().contains(&project.path);
        if is_away { Err(RepositoryError::Unreachable(Why::quote("Could not resolve host"))) } else { Ok(()) }
    }

    async fn unpushed_versions(
        &self,
        _: CloneSite<'_>,
        commit: &CommitId,
    ) -> Result<Vec<FileVersion>, RepositoryError> {
        Ok(self.versions.lock().unwrap().get(commit.as_str()).cloned().unwrap_or_default())
    }

    async fn push(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Pushed, RepositoryError> {
        self.take_time(Stage::Push).await;
        self.probe(site.project).await?;
        self.push_error.lock().unwrap().clone().map_or(Ok(()), Err)?;
        self.pushed.lock().unwrap().insert(site.checkout.branch.clone(), commit.to_string());
        Ok(Pushed::default())
    }

    /// The remote is in memory, and has no URL.
    async fn origin_name(&self, _: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        Ok(None)
    }

    /// The base has no files.
    async fn pull_request_template(&self, _: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        Ok(None)
    }
}
