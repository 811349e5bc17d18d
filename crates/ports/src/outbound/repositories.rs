//! Git: a Ticket's clone, and the way from it to the project's repository.

use std::time::Duration;

use async_trait::async_trait;

use crate::outbound::checks::{CheckPlace, CheckRun, SharedFinder, Withheld};
use crate::outbound::gathering::{DiffLimits, LogEnd};
use crate::outbound::landings::{Advance, Combined, Sides};
use crate::outbound::shell::{CommandOutput, Environment};
use crate::records::checkout::{Base, Checkout, Project, Pushed};
use crate::records::ci::FileVersion;
use crate::records::ids::TicketId;
use crate::records::result::Changes;
use crate::records::ticket::Permission;

/// What a clone holds at this moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkTree {
    pub branch: String,
    pub commit: String,
    /// Changed and untracked files, and stashes.
    pub uncommitted: Vec<String>,
}

/// How one file differs from the base.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileChange {
    pub path: String,
    /// In lines.
    pub added: u64,
    pub removed: u64,
    pub patch: String,
    /// Whether `patch` is only the beginning, or empty.
    pub is_cut: bool,
}

/// What judges the work on a project, as of one commit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Protection {
    /// The scripts and the entries of manifests that `setup` and `check` run.
    pub by_default: Vec<String>,
    /// The globs of `protect` that match no file.
    pub unmatched: Vec<String>,
}

/// Whose code runs in a working copy. Copies of different trust share no build outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Nothing but the project's own base.
    Base,
    Operator,
    Outside,
    /// That of a Ticket with grants of its own, which no other Ticket's code may come to use.
    Granted,
}

/// A Ticket's clone, and the sandbox in which anything inside it runs.
#[derive(Clone, Copy, Debug)]
pub struct CloneSite<'a> {
    pub ticket: &'a TicketId,
    pub project: &'a Project,
    pub checkout: &'a Checkout,
    /// The commit that its worker has reported as done, while that does not count yet.
    pub claim: Option<&'a str>,
    pub permission: Permission,
    pub trust: Trust,
    /// For each command.
    pub limit: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RepositoryError {
    /// The project is not as its config says. Trying again will not help.
    #[error("{0}")]
    Unusable(String),
    #[error("the commits of {0}, on which it builds, are not on this machine")]
    Lost(TicketId),
    /// The remote branch has commits that ours lacks. They are in the project's repository, under this ref.
    #[error("the remote branch has moved")]
    Diverged(String),
    /// A remote does not answer, or refuses to be read.
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Failed(String),
    /// A hook or a rule of the remote has declined the commits, in these words. Other commits may fare better.
    #[error("{0}")]
    Declined(String),
    /// The remote or the forge refuses us whatever the commits are, in these words.
    #[error("{0}")]
    Refused(String),
    /// Our own database has failed on the way, which is no fault of the Ticket's.
    #[error("{0}")]
    Store(String),
}

/// Every call may be repeated. None touches the operator's working tree or branches, or lets anything that a worker
/// wrote run outside the sandbox.
#[async_trait]
pub trait Repositories: Send + Sync {
    /// Points package managers at caches that the Ticket's worker can write.
    fn environment(&self, ticket: &TicketId) -> Environment;
    /// Makes the clone, on its branch. It appears whole or not at all, and one that exists is left alone.
    async fn check_out(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError>;
    async fn run(&self, site: CloneSite<'_>, command: &str) -> Result<CommandOutput, RepositoryError>;
    async fn work_tree(&self, site: CloneSite<'_>) -> Result<WorkTree, RepositoryError>;
    /// Brings the commit into the project's repository, as `concierge/<ticket id>`. Returns the diffstat.
    async fn collect(&self, site: CloneSite<'_>, commit: &str) -> Result<String, RepositoryError>;
    /// Leaves no hook or git setting of the worker's active in its clone, until `resume_clone`. Other calls still work.
    async fn stop_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError>;
    /// Gives the clone its hooks and settings back.
    async fn resume_clone(&self, ticket: &TicketId) -> Result<(), RepositoryError>;
    /// Each content that a file gets in any commit that a push of this one would bring to the remote.
    async fn unpushed_versions(&self, site: CloneSite<'_>, commit: &str) -> Result<Vec<FileVersion>, RepositoryError>;
    /// To the project's `origin`, never by force.
    async fn push(&self, site: CloneSite<'_>, commit: &str) -> Result<(), RepositoryError>;
    /// Whether a ref of the project's repository still leads to the commit.
    async fn keeps(&self, project: &Project, commit: &str) -> bool;
    /// Names a branch or a nested repository of a finished clone whose commits are nowhere else. It needs no sandbox.
    async fn side_work(&self, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError>;

    /// The one way to the operator's branches. With none, no result can land.
    fn landings(&self) -> Option<&dyn Landings> {
        None
    }

    /// As `push`. On somebody else's pull request it tries their branch, and only then its own.
    async fn publish(&self, site: CloneSite<'_>, commit: &str) -> Result<Pushed, RepositoryError> {
        self.push(site, commit).await.map(|()| Pushed::default())
    }

    /// The `owner/name` that the URL of `origin` ends in.
    async fn origin_name(&self, _site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        Ok(None)
    }

    /// What the base wants its pull requests to say.
    async fn template(&self, _site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        Ok(None)
    }

    /// Called when `setup` has passed, so that what it changed does not count as the worker's. Returns some of those files.
    async fn set_aside_setup(&self, _site: CloneSite<'_>) -> Result<Vec<String>, RepositoryError> {
        Ok(Vec::new())
    }

    /// What in the clone cannot be delivered, committed or not. Each is a sentence with the reason and the remedy.
    async fn undeliverable(&self, _site: CloneSite<'_>) -> Result<Vec<String>, RepositoryError> {
        Ok(Vec::new())
    }

    /// What a commit of the project's repository has that `base` lacks, and the diff. It needs no sandbox.
    async fn history(
        &self,
        _project: &Project,
        _base: &str,
        _commit: &str,
        _limits: DiffLimits,
    ) -> Result<(Changes, Vec<u8>), RepositoryError> {
        Err(RepositoryError::Unusable("its repository cannot be read".into()))
    }

    /// At most that many bytes of what the Ticket's last check of that commit printed. It needs no sandbox.
    async fn check_log(
        &self,
        _ticket: &TicketId,
        _commit: &str,
        _bytes: u64,
    ) -> Result<Option<LogEnd>, RepositoryError> {
        Ok(None)
    }

    /// Whether the project's remotes answer. It ends within a minute.
    async fn reach(&self, _project: &Project) -> Result<(), RepositoryError> {
        Ok(())
    }

    /// Brings the clone's commits into the project's repository, under no ref. If any of them holds something that
    /// may not leave the clone, none is brought, and that is returned. With no clone, it does nothing.
    async fn admit(&self, _site: CloneSite<'_>, _secrets: &SharedFinder) -> Result<Vec<Withheld>, RepositoryError> {
        Ok(Vec::new())
    }

    /// Runs the project's `setup` and `check` on a commit of its repository, waiting for a free tree if need be.
    async fn check(
        &self,
        site: CloneSite<'_>,
        commit: &str,
        place: CheckPlace,
        secrets: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError>;

    /// The protected files in which an admitted commit differs from the base.
    async fn protected(&self, _site: CloneSite<'_>, _commit: &str) -> Result<Vec<String>, RepositoryError> {
        Ok(Vec::new())
    }

    async fn protection(&self, site: CloneSite<'_>, commit: &str) -> Result<Protection, RepositoryError>;

    /// Every file in which an admitted commit differs from the base.
    async fn changes(&self, _site: CloneSite<'_>, _commit: &str) -> Result<Vec<FileChange>, RepositoryError> {
        Err(RepositoryError::Unusable("these repositories give no diffs".into()))
    }

    /// Where the Ticket's base is now. For a Ticket that has none yet, where the project's is.
    async fn current_base(&self, site: CloneSite<'_>) -> Result<Base, RepositoryError> {
        site.checkout.base.clone().ok_or_else(|| RepositoryError::Unusable("its base cannot be looked up".into()))
    }

    /// The latest commit in the history of `commit` that the operator's own branch of the base has had. A worker can
    /// pull from that branch, and the operator can drop what it has pulled.
    async fn pulled_base(&self, site: CloneSite<'_>, commit: &str) -> Result<Option<String>, RepositoryError>;

    /// Puts the clone's branch at the merge of `own` and the base, and returns that. `None` if it takes a worker.
    async fn merge_base(
        &self,
        _site: CloneSite<'_>,
        _own: &str,
        _base: &Base,
    ) -> Result<Option<String>, RepositoryError> {
        Ok(None)
    }

    /// Keeps the clone's admitted commits for review, and returns the last. `None` if the base has them all.
    async fn keep_unchecked(&self, _site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
        Ok(None)
    }
}

/// Putting a result on its base. Every call may be repeated. For a site with a pull request or `push`, the branches are
/// those of the remote.
#[async_trait]
pub trait Landings: Send + Sync {
    /// Where that branch is now.
    async fn tip(&self, site: CloneSite<'_>, branch: &str) -> Result<String, RepositoryError>;
    /// The commit to land for the site's result: `commit`, or what the operator has made of its branch since.
    async fn result(&self, site: CloneSite<'_>, commit: &str) -> Result<String, RepositoryError>;
    /// Whether `commit` is `tip` or among its ancestors.
    async fn contains(&self, site: CloneSite<'_>, tip: &str, commit: &str) -> Result<bool, RepositoryError>;
    /// The latest commits that the histories of `result` and of any `former` commit share, and that `tip` lacks.
    async fn dropped(
        &self,
        site: CloneSite<'_>,
        tip: &str,
        result: &str,
        former: &[String],
    ) -> Result<Vec<String>, RepositoryError>;
    /// Whether somebody has brought the result into the base: merged, squashed or rebased.
    async fn is_merged(&self, site: CloneSite<'_>, sides: &Sides) -> Result<bool, RepositoryError>;
    /// Puts the result on the base, as the project's `landAs` says. For a pull request, it merges the base into it.
    async fn combine(
        &self,
        site: CloneSite<'_>,
        sides: &Sides,
        ticket: &str,
        title: &str,
    ) -> Result<Combined, RepositoryError>;
    /// The latest of the base's commits that the result lacks, a line each.
    async fn news(&self, site: CloneSite<'_>, sides: &Sides) -> Result<Vec<String>, RepositoryError>;
    /// Each content that a file gets in any commit that the base would gain with this one.
    async fn new_versions(
        &self,
        site: CloneSite<'_>,
        sides: &Sides,
        commit: &str,
    ) -> Result<Vec<FileVersion>, RepositoryError>;
    /// Moves the base forward to that commit: on `origin` with `push`, or else with the working tree in which it is
    /// checked out. No hook runs.
    async fn advance(&self, site: CloneSite<'_>, sides: &Sides, to: &str) -> Result<Advance, RepositoryError>;
}
