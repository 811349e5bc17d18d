//! A Ticket's clone: making it, reading its state, and bringing its commits into the project's repository.

use async_trait::async_trait;

use crate::outbound::gathering::DiffLimits;
use crate::outbound::repositories::{CloneSite, Delivery, RepositoryError, WorkTree};
use crate::outbound::shell::{CommandOutput, Environment};
use crate::records::checkout::{Base, Project};
use crate::records::ids::{CommitId, TicketId};
use crate::records::result::Changes;
use crate::why::Why;

/// A Ticket whose work has landed, for the removal of its refs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LandedWork {
    pub ticket: TicketId,
    /// The branch of a goal that goes with it.
    pub goal_branch: Option<String>,
    /// The commits whose work has landed. A ref stays if it leads to anything else.
    pub commits: Vec<CommitId>,
    /// A commit that a revert would need, and that must therefore outlive `git gc`.
    pub kept: Option<CommitId>,
}

/// One of our refs in a project's repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OurRef {
    pub name: String,
    /// Why it stays, if it does.
    pub spared: Option<Why>,
}

#[async_trait]
pub trait Clones: Send + Sync {
    /// The variables that give the Ticket's worker its own package caches and its own range of ports.
    fn environment(&self, ticket: &TicketId) -> Environment;
    /// Returns where the Ticket's base is now. A Ticket gets the project's base if it has none yet, or if its
    /// own is gone and nobody chose it.
    async fn current_base(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError>;
    /// Makes the clone, on the Ticket's branch. It appears whole or not at all, and an existing clone is left alone.
    async fn check_out(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError>;
    /// Runs the project's `setup` command in the clone.
    async fn run_setup(&self, site: CloneSite<'_>, command: &str) -> Result<CommandOutput, RepositoryError>;
    /// Hides from git the files that `setup` changed, so that they do not count as the worker's changes. Returns the
    /// first of those files.
    async fn hide_setup_changes(&self, site: CloneSite<'_>) -> Result<Vec<String>, RepositoryError>;

    /// Disables the worker's hooks and git settings in its clone, until `resume_clone`. All other calls still work.
    async fn stop_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError>;
    /// Restores the hooks and settings that `stop_clone` disabled.
    async fn resume_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError>;

    async fn work_tree(&self, site: CloneSite<'_>) -> Result<WorkTree, RepositoryError>;
    async fn delivery(&self, site: CloneSite<'_>) -> Result<Delivery, RepositoryError>;
    /// Returns the latest ancestor of `commit` that the operator's local base branch has ever had. A worker can pull
    /// from that branch, and the operator can later drop what was pulled.
    async fn pulled_base(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Option<CommitId>, RepositoryError>;
    /// Moves the clone's branch to the merge of the commit `own` and the base, and returns the merge. Returns `None` if
    /// a worker has to do the merge.
    async fn merge_base(
        &self,
        site: CloneSite<'_>,
        own: &CommitId,
        base: &Base,
    ) -> Result<Option<CommitId>, RepositoryError>;
    /// Makes the worker's unsigned commits up to the screened `commit` again with the operator's signature, moves the
    /// clone's branch to the last of them, and returns that. No file changes. The commits of `kept` and of the
    /// repository's branches stay as they are, with their ancestors. Returns `None` if there is nothing to sign, or if
    /// the operator's git does not sign without a prompt.
    async fn sign_commits(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        kept: &[CommitId],
    ) -> Result<Option<CommitId>, RepositoryError>;
    /// Whether `copy` is a signed commit of the project's repository that has the files of `commit`, as the outcome of
    /// `sign_commits` is.
    async fn is_signed_copy(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        copy: &CommitId,
    ) -> Result<bool, RepositoryError>;

    /// Gives a screened commit the branch `concierge/<ticket id>` in the project's repository. Returns the diffstat of
    /// its own change, which leaves out the results that it builds on.
    async fn collect(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<String, RepositoryError>;
    /// Gives the clone's screened commits a ref in the project's repository, so that the operator can read them.
    /// Returns the last commit, or `None` if the base has them all.
    async fn keep_unchecked(&self, site: CloneSite<'_>) -> Result<Option<CommitId>, RepositoryError>;
    /// Returns the commits of the project's repository that `commit` has and all of `bases` lack, and their diff. A
    /// base that is gone is passed over, unless all are. It needs no sandbox.
    async fn history(
        &self,
        project: &Project,
        bases: &[CommitId],
        commit: &CommitId,
        limits: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError>;
    /// Returns how the files of `to` differ from those of `from`, and the commits that only `to` has. It needs no
    /// sandbox.
    async fn diff_between(
        &self,
        project: &Project,
        from: &CommitId,
        to: &CommitId,
        limits: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError>;
    /// Returns the content with that object id, or `None` if it has more than `most` bytes. It needs no sandbox.
    async fn file_content(
        &self,
        project: &Project,
        object: &str,
        most: u64,
    ) -> Result<Option<Vec<u8>>, RepositoryError>;
    /// Whether a ref of the project's repository still leads to the commit.
    async fn is_referenced(&self, project: &Project, commit: &CommitId) -> bool;
    /// Names a branch or a nested repository whose commits exist only in this finished clone. It needs no sandbox.
    async fn unsaved_work(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError>;

    /// Lists the refs that the work has left in the project's repository. With `remove`, those that are not spared are
    /// deleted. It needs no sandbox, and changes no remote.
    async fn left_refs(
        &self,
        project: &Project,
        work: &LandedWork,
        remove: bool,
    ) -> Result<Vec<OurRef>, RepositoryError>;

    /// Gives the operator the commit in a new worktree of the project's repository, on no branch, and returns its absolute
    /// path. It runs no hook, and needs no sandbox. Without a `directory`, the worktree lies beside the repository and is
    /// named after the Ticket. An earlier worktree there is moved to the commit, unless the operator has changed it.
    async fn add_worktree(
        &self,
        project: &Project,
        ticket: &TicketId,
        commit: &CommitId,
        directory: Option<&str>,
    ) -> Result<String, RepositoryError>;
}
