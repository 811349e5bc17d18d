//! Putting a result on its base. For a site with a pull request or `push`, the branches are those of the remote.

use async_trait::async_trait;

use crate::outbound::repositories::{CloneSite, RepositoryError};
use crate::records::ci::FileVersion;
use crate::records::ids::CommitId;
use crate::why::Why;

#[async_trait]
pub trait Landings: Send + Sync {
    /// Returns the commit that the branch points to now.
    async fn tip(&self, site: CloneSite<'_>, branch: &str) -> Result<CommitId, RepositoryError>;
    /// Returns the commit to land. That is `commit`, unless the operator has moved the result's branch since.
    async fn result(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<CommitId, RepositoryError>;
    /// Returns git's name for the files of a commit. Two commits with the same files have the same.
    async fn tree(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<String, RepositoryError>;
    /// Lists the paths that the result's own change touches. A renamed file is listed under both of its paths.
    async fn changed_files(&self, site: CloneSite<'_>, sides: &Sides) -> Result<Vec<String>, RepositoryError>;
    /// Whether `commit` is `tip` or among its ancestors.
    async fn contains(&self, site: CloneSite<'_>, tip: &CommitId, commit: &CommitId) -> Result<bool, RepositoryError>;
    /// Returns the latest commits that `result` shares with any `former` tip of the base, and that `tip` lacks.
    async fn dropped(
        &self,
        site: CloneSite<'_>,
        tip: &CommitId,
        result: &CommitId,
        former: &[CommitId],
    ) -> Result<Vec<CommitId>, RepositoryError>;
    /// Whether somebody has brought the result into the base: merged, squashed or rebased.
    async fn is_merged(&self, site: CloneSite<'_>, sides: &Sides) -> Result<bool, RepositoryError>;
    /// Makes the commit that puts the result on the base, as the project's `landAs` says. For a pull request, it merges
    /// the base into the result instead. Its commits are signed if the operator's git signs without a prompt.
    async fn combine(
        &self,
        site: CloneSite<'_>,
        sides: &Sides,
        ticket: &str,
        title: &str,
    ) -> Result<Combined, RepositoryError>;
    /// Lists the latest of the base's commits that the result lacks, one line each.
    async fn new_base_commits(&self, site: CloneSite<'_>, sides: &Sides) -> Result<Vec<String>, RepositoryError>;
    /// Lists every version of every file in the commits that the base would gain with `commit`.
    async fn new_versions(
        &self,
        site: CloneSite<'_>,
        sides: &Sides,
        commit: &CommitId,
    ) -> Result<Vec<FileVersion>, RepositoryError>;
    /// Moves the base forward to the commit `to`, and runs no hook. With `push` it moves the remote's branch. Otherwise
    /// it moves the local branch, and updates the working tree in which that is checked out.
    async fn advance(&self, site: CloneSite<'_>, sides: &Sides, to: &CommitId) -> Result<Advance, RepositoryError>;

    /// Makes the one commit that takes a landed change off the site's base, as it is in `site.checkout.base`, and points
    /// the Ticket's branch at it. The Ticket has no clone. The commit is signed as those of `combine` are.
    async fn revert(
        &self,
        site: CloneSite<'_>,
        change: &LandedChange,
        message: &str,
    ) -> Result<Reversal, RepositoryError>;

    /// Says for each change how it was taken off the base, if `tip` no longer has it. `since` is a tip at which none of
    /// them was, so that only later commits need to be read. A change that the base still has under another commit, as
    /// after a rebase, or that later work has merely edited, is not undone.
    async fn undone(
        &self,
        site: CloneSite<'_>,
        since: Option<&CommitId>,
        tip: &CommitId,
        changes: &[LandedChange],
    ) -> Result<Vec<Option<Undoing>>, RepositoryError>;

    /// Reads a goal's branch in the project's repository. Landing on the branch moves only its `commit`.
    async fn goal_tip(&self, site: CloneSite<'_>, branch: &str) -> Result<Option<GoalTip>, RepositoryError>;

    /// Makes a goal's branch, or moves it from `from`, whether or not that is a fast-forward. Returns false and changes
    /// nothing if the branch is elsewhere by now, or if the operator has it checked out.
    async fn move_goal_branch(
        &self,
        site: CloneSite<'_>,
        branch: &str,
        from: Option<&GoalTip>,
        to: &GoalTip,
    ) -> Result<bool, RepositoryError>;
}

/// A result and its base, as they are at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides {
    /// The base's name.
    pub branch: String,
    /// The base's commit, or a commit under no ref that has other results on top of the base.
    pub tip: CommitId,
    pub result: CommitId,
    /// Commits in the result's history whose changes the base already has, though perhaps squashed.
    pub landed: Vec<CommitId>,
    /// The latest commits in the result's history that the base once had and has since dropped. They must not come
    /// back.
    pub dropped: Vec<CommitId>,
}

impl Sides {
    /// The commits that landing leaves out, together with their ancestors, because they are not the result's own
    /// change.
    pub fn left_out(&self) -> impl Iterator<Item = &CommitId> {
        self.landed.iter().chain(&self.dropped)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Combined {
    /// The commit to land. It descends from the base's commit, and is in the project's repository under no ref.
    Commit(CommitId),
    /// The result conflicts with the base. It holds the first of the conflicting files.
    Conflict(Vec<String>),
    /// The base has all that the result would bring.
    NothingNew,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advance {
    Done,
    /// The base is no longer where it was, or the commit is gone.
    Stale,
    /// Nothing was changed, for a reason that the operator has to remove.
    Refused(Why),
}

/// A change that the base has got. It is all that `to` has and `bases` lack. A base that is gone is passed over.
#[derive(Clone, Debug)]
pub struct LandedChange {
    pub bases: Vec<CommitId>,
    pub to: CommitId,
    /// The base's commit that first had it, as far as is known.
    pub landed_at: Option<CommitId>,
}

#[derive(Clone, Debug)]
pub enum Reversal {
    /// `paths` are those that the landed change touches.
    Made { commit: CommitId, diffstat: String, paths: Vec<String> },
    /// Later changes are in the way. It holds every path that the landed change touches.
    Conflict(Vec<String>),
    /// The base no longer has the change.
    NothingLeft,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Undoing {
    /// A later commit of the base reverts it.
    Reverted { commit: CommitId, subject: String },
    /// The base was rewritten without it.
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GoalTip {
    pub commit: CommitId,
    /// The commit of the base on which the steps lie.
    pub base: CommitId,
}
