//! A base in memory. The commit that puts a result on it is called `<result>@<how many results are below it>`.
//! The engine's revert of a result is called `revert-<result>`. The commit of a goal's step is called
//! `<result>@(<its parent>)`, on the goal's branch and on the base.

use std::collections::BTreeMap;

use async_trait::async_trait;
use concierge_ports::outbound::landings::{
    Advance, Combined, GoalTip, LandedChange, Landings, Reversal, Sides, Undoing,
};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Checkout, Stage};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::CommitId;
use concierge_ports::why::Why;

use super::FakeRepositories;

const REVERT: &str = "revert-";

#[derive(Default)]
pub struct FakeBase {
    /// The commits that the queue has put on it.
    pub line: Vec<String>,
    /// The results that the operator has merged.
    pub by_hand: Vec<String>,
    /// The results that conflict with it.
    pub conflicting: Vec<String>,
    /// The results that change the file `page`, each with how many such changes it has merged. It conflicts with a commit
    /// that has another number of them.
    pub editing_page: BTreeMap<String, usize>,
    /// The results that pass the check alone, and fail it in any commit of the queue.
    pub breaking: Vec<String>,
    /// While set, a result that is put on the first base gives a commit with the result's own files, as it does in git.
    pub keeps_result_tree: bool,
    /// Its name, once it is no longer `main`.
    pub renamed_to: Option<String>,
    /// The commits that it had, and has no more. Each result has them, except one whose name ends in `-rebased`.
    pub dropped: Vec<String>,
    /// The results that later changes keep from being reverted.
    pub entangled: Vec<String>,
    /// The results that it has lost, each with how.
    undone: BTreeMap<String, Undoing>,
    /// While set, it cannot be moved.
    pub refusal: Option<String>,
    /// While set, a move gets through and never returns.
    pub hangs_after_move: bool,
    /// While set, the check of a commit that the queue has made does not end.
    pub is_check_slow: bool,
    /// What each call to `combine` was given.
    pub combined: Vec<Sides>,
    /// By project and name.
    goal_branches: BTreeMap<(String, String), GoalTip>,
    /// By name. A name that is made again stands for the later commit.
    made: BTreeMap<String, Made>,
}

/// A commit of the queue.
struct Made {
    parent: String,
    result: String,
    tree: String,
}

impl FakeBase {
    /// The queue's commits that the base would gain with `top`, from the lowest up.
    fn stack(&self, top: &str) -> Vec<String> {
        let Some(made) = self.made.get(top).filter(|_| self.line.iter().all(|landed| landed != top)) else {
            return Vec::new();
        };
        let mut commits = self.stack(&made.parent);
        commits.push(top.into());
        commits
    }

    fn tree(&self, commit: &str) -> String {
        self.made.get(commit).map_or_else(|| commit.into(), |made| made.tree.clone())
    }

    /// The result that a commit of the queue or of the forge has brought. Any other commit is a result itself.
    fn result_of(&self, commit: &str) -> String {
        let head = commit.strip_prefix("merged-").unwrap_or(commit);
        self.made.get(head).map_or_else(|| head.into(), |made| made.result.clone())
    }

    fn contains(&self, tip: &CommitId, commit: &CommitId) -> bool {
        let steps = self.stack(tip);
        match self.goal_branches.values().find(|branch| branch.commit == *tip && branch.commit != branch.base) {
            Some(branch) if !self.line.contains(&tip.0) => {
                [tip, &branch.base].contains(&commit) || steps.contains(&commit.0)
            }
            _ => !is_candidate(commit) || self.line.contains(&commit.0),
        }
    }

    /// The results that get a commit each: a step's own, or all the steps of a goal and what was added to them.
    /// It is empty for a result that becomes one ordinary commit.
    fn steps_of(&self, checkout: &Checkout, Sides { result, dropped, .. }: &Sides) -> Vec<String> {
        if checkout.goal_branch.is_some() {
            return vec![result.to_string()];
        }
        if !checkout.keeps_commits || checkout.pull_request.is_some() || !dropped.is_empty() {
            return Vec::new();
        }
        let results = |top: &str| Vec::from_iter(self.stack(top).iter().map(|commit| self.result_of(commit)));
        if self.made.contains_key(result.as_str()) {
            return results(result);
        }
        let start = checkout.from.as_ref().and_then(|from| from.commit.as_ref());
        start.into_iter().flat_map(|start| results(start)).chain([result.to_string()]).collect()
    }

    fn put_step_on(&mut self, parent: String, result: String) -> String {
        let commit = format!("{result}@({parent})");
        let tree = format!("{} with {result}", self.tree(&parent));
        self.made.insert(commit.clone(), Made { parent, result, tree });
        commit
    }

    /// A revert takes its result off, and the revert of a revert brings that result back.
    fn gain(&mut self, commit: String) {
        let result = self.result_of(&commit);
        let chain = std::iter::successors(Some(result.as_str()), |later| later.strip_prefix(REVERT));
        for (depth, each) in chain.enumerate() {
            if depth.is_multiple_of(2) {
                self.undone.remove(each);
            } else {
                let undoing = Undoing::Reverted { commit: commit.as_str().into(), subject: "Revert".into() };
                self.undone.insert(each.into(), undoing);
            }
        }
        self.line.push(commit);
    }

    fn conflicts(&self, Sides { tip, result, .. }: &Sides) -> bool {
        let stack = self.stack(tip);
        let below = self.line.iter().chain(&stack).filter_map(|commit| self.made.get(commit));
        let edits = below.filter(|made| self.editing_page.contains_key(&made.result)).count();
        self.conflicting.contains(&result.0) || self.editing_page.get(&result.0).is_some_and(|merged| *merged != edits)
    }

    /// Whether a commit of the stack is red, or has a result that breaks the check.
    pub(super) fn has_bad_layer(&self, top: &str, red: &[String]) -> bool {
        self.stack(top).iter().any(|commit| red.contains(commit) || self.breaking.contains(&self.made[commit].result))
    }
}

pub fn is_candidate(commit: &str) -> bool {
    commit.contains('@')
}

pub fn is_revert(commit: &str) -> bool {
    commit.starts_with(REVERT)
}

impl FakeRepositories {
    /// The operator takes a result off the base, which is at the commit `by-hand` afterwards.
    pub fn take_off(&self, result: &str, how: Undoing) {
        self.base.lock().unwrap().undone.insert(result.into(), how);
        *self.moved_base.lock().unwrap() = Some("by-hand".into());
    }

    pub fn revert_by_hand(&self, result: &str) {
        self.take_off(result, Undoing::Reverted { commit: "by-hand".into(), subject: "Take it back".into() });
    }

    pub fn goal_branch(&self, project: &str, name: &str) -> Option<GoalTip> {
        self.base.lock().unwrap().goal_branches.get(&(project.to_owned(), name.to_owned())).cloned()
    }

    pub fn base_commit(&self) -> CommitId {
        self.moved_base.lock().unwrap().clone().unwrap_or("base".into()).into()
    }
}

#[async_trait]
impl Landings for FakeRepositories {
    async fn tip(&self, site: CloneSite<'_>, branch: &str) -> Result<CommitId, RepositoryError> {
        if let Some(tip) = self.goal_branch(&site.checkout.project, branch) {
            return Ok(tip.commit);
        }
        if branch == "main" && self.base.lock().unwrap().renamed_to.is_some() {
            return Err(RepositoryError::Unusable(Why::quote("main is not a branch")));
        }
        Ok(self.base_commit())
    }

    async fn tree(&self, _: CloneSite<'_>, commit: &CommitId) -> Result<String, RepositoryError> {
        Ok(self.base.lock().unwrap().tree(commit))
    }

    /// A result that has no part in a conflict changes a file of its own.
    async fn changed_files(&self, _: CloneSite<'_>, sides: &Sides) -> Result<Vec<String>, RepositoryError> {
        let (base, result) = (self.base.lock().unwrap(), &sides.result.0);
        let edits_page = base.conflicting.contains(result) || base.editing_page.contains_key(result);
        Ok(vec![if edits_page { "page".into() } else { result.clone() }])
    }

    async fn result(&self, _: CloneSite<'_>, commit: &CommitId) -> Result<CommitId, RepositoryError> {
        Ok(commit.clone())
    }

    /// A result has every earlier one that it is asked about. A goal's branch has only its steps and their base.
    async fn contains(&self, _: CloneSite<'_>, tip: &CommitId, commit: &CommitId) -> Result<bool, RepositoryError> {
        Ok(self.base.lock().unwrap().contains(tip, commit))
    }

    async fn dropped(
        &self,
        site: CloneSite<'_>,
        _: &CommitId,
        result: &CommitId,
        former: &[CommitId],
    ) -> Result<Vec<CommitId>, RepositoryError> {
        if site.checkout.goal_branch.is_some() {
            return Ok(Vec::new());
        }
        let dropped = self.base.lock().unwrap().dropped.clone();
        Ok(dropped
            .into_iter()
            .map(CommitId)
            .filter(|commit| former.contains(commit) && !result.ends_with("-rebased"))
            .collect())
    }

    async fn is_merged(&self, _: CloneSite<'_>, sides: &Sides) -> Result<bool, RepositoryError> {
        Ok(self.base.lock().unwrap().by_hand.contains(&sides.result.0))
    }

    async fn combine(&self, site: CloneSite<'_>, sides: &Sides, _: &str, _: &str) -> Result<Combined, RepositoryError> {
        let mut base = self.base.lock().unwrap();
        base.combined.push(sides.clone());
        if base.conflicts(sides) {
            return Ok(Combined::Conflict(vec!["page".into()]));
        }
        let steps = base.steps_of(site.checkout, sides);
        if !steps.is_empty() {
            let top = steps.into_iter().fold(sides.tip.to_string(), |parent, step| base.put_step_on(parent, step));
            return Ok(Combined::Commit(top.into()));
        }
        let (parent, result) = (sides.tip.to_string(), sides.result.to_string());
        let commit = format!("{result}@{}", base.line.len() + base.stack(&parent).len());
        let is_same = base.keeps_result_tree && parent == "base";
        let tree = if is_same { base.tree(&result) } else { format!("{} with {result}", base.tree(&parent)) };
        base.made.insert(commit.clone(), Made { parent, result, tree });
        Ok(Combined::Commit(commit.into()))
    }

    async fn new_base_commits(&self, _: CloneSite<'_>, _: &Sides) -> Result<Vec<String>, RepositoryError> {
        Ok(self.base.lock().unwrap().line.clone())
    }

    async fn new_versions(
        &self,
        _: CloneSite<'_>,
        sides: &Sides,
        commit: &CommitId,
    ) -> Result<Vec<FileVersion>, RepositoryError> {
        let versions = self.versions.lock().unwrap();
        Ok(versions.get(commit.as_str()).or(versions.get(sides.result.as_str())).cloned().unwrap_or_default())
    }

    async fn advance(&self, site: CloneSite<'_>, sides: &Sides, to: &CommitId) -> Result<Advance, RepositoryError> {
        if let Some(GoalTip { base, .. }) = self.goal_branch(&site.checkout.project, &sides.branch) {
            let from = GoalTip { commit: sides.tip.clone(), base: base.clone() };
            let to = GoalTip { commit: to.clone(), base };
            let has_moved = self.move_goal_branch(site, &sides.branch, Some(&from), &to).await?;
            return Ok(if has_moved { Advance::Done } else { Advance::Stale });
        }
        let hangs = {
            let mut base = self.base.lock().unwrap();
            if self.base_commit() != sides.tip {
                return Ok(Advance::Stale);
            }
            if let Some(why) = &base.refusal {
                return Ok(Advance::Refused(Why::quote(why)));
            }
            let below = base.made.get(to.as_str()).map(|made| base.stack(&made.parent)).unwrap_or_default();
            below.into_iter().chain([to.to_string()]).for_each(|commit| base.gain(commit));
            *self.moved_base.lock().unwrap() = Some(to.to_string());
            base.hangs_after_move
        };
        self.hang_if(hangs).await;
        Ok(Advance::Done)
    }

    async fn revert(&self, _: CloneSite<'_>, change: &LandedChange, _: &str) -> Result<Reversal, RepositoryError> {
        self.take_time(Stage::Revert).await;
        let base = self.base.lock().unwrap();
        let result = base.result_of(&change.to);
        Ok(if base.undone.contains_key(&result) {
            Reversal::NothingLeft
        } else if base.entangled.contains(&result) {
            Reversal::Conflict(self.edits_of(&result).into_iter().map(|(path, _)| path).collect())
        } else {
            Reversal::Made {
                commit: format!("{REVERT}{result}").into(),
                diffstat: "1 file changed".into(),
                paths: Vec::new(),
            }
        })
    }

    async fn undone(
        &self,
        _: CloneSite<'_>,
        _: Option<&CommitId>,
        _: &CommitId,
        changes: &[LandedChange],
    ) -> Result<Vec<Option<Undoing>>, RepositoryError> {
        let base = self.base.lock().unwrap();
        Ok(changes.iter().map(|change| base.undone.get(&base.result_of(&change.to)).cloned()).collect())
    }

    async fn goal_tip(&self, site: CloneSite<'_>, branch: &str) -> Result<Option<GoalTip>, RepositoryError> {
        Ok(self.goal_branch(&site.checkout.project, branch))
    }

    async fn move_goal_branch(
        &self,
        site: CloneSite<'_>,
        branch: &str,
        from: Option<&GoalTip>,
        to: &GoalTip,
    ) -> Result<bool, RepositoryError> {
        let key = (site.checkout.project.clone(), branch.to_owned());
        let mut base = self.base.lock().unwrap();
        let is_there = base.goal_branches.get(&key) == from;
        if is_there {
            base.goal_branches.insert(key, to.clone());
        }
        Ok(is_there)
    }
}
