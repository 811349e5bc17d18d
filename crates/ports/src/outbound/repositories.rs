//! The records and the error that the ports for git share: `Clones`, `Checks`, `Remotes` and `Landings`.
//!
//! Every call of those ports may be repeated. None lets code that a worker wrote run outside the sandbox, and only
//! `Landings` changes the operator's working tree or branches.

use std::time::Duration;

use crate::records::checkout::{Checkout, Project};
use crate::records::ids::{CommitId, TicketId};
use crate::records::ticket::Permission;
use crate::why::{self, Why};

/// What a clone holds at this moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkTree {
    pub branch: String,
    pub commit: CommitId,
    /// Changed and untracked files, and stashes.
    pub uncommitted: Vec<String>,
}

/// What a worker's `done` would deliver.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Delivery {
    pub work_tree: WorkTree,
    /// The work in the clone that cannot be delivered, committed or not. Each item has its reason and remedy.
    pub undeliverable: Vec<Why>,
}

/// How one file differs from the base.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileChange {
    pub path: String,
    /// The number of added lines. `removed` counts lines too.
    pub added: u64,
    pub removed: u64,
    pub patch: String,
    /// Whether `patch` is only the beginning, or empty.
    pub is_cut: bool,
}

/// Which files of a project are protected, as of one commit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Protection {
    /// The scripts and manifest entries that `setup` and `check` run. They are protected without being listed in
    /// `protect`.
    pub by_default: Vec<String>,
    /// The globs of `protect` that match no file.
    pub unmatched: Vec<String>,
}

/// Whose code runs in a working copy. Working copies of different trust share no build outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Nothing but the project's own base.
    Base,
    Operator,
    Outside,
    /// The code of a Ticket that has grants of its own. No other Ticket's code may run with those grants.
    Granted,
}

/// A Ticket's clone, and the sandbox in which anything inside it runs.
#[derive(Clone, Copy, Debug)]
pub struct CloneSite<'a> {
    pub ticket: &'a TicketId,
    pub project: &'a Project,
    pub checkout: &'a Checkout,
    /// The commit that its worker has reported as done, while that does not count yet.
    pub claim: Option<&'a CommitId>,
    pub permission: Permission,
    pub trust: Trust,
    /// The time limit for each command.
    pub limit: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.why().english())]
pub enum RepositoryError {
    /// The project is not as its config says. Trying again will not help.
    Unusable(Why),
    Lost(TicketId),
    /// The remote branch has commits that ours lacks. They are in the project's repository, under this ref.
    Diverged(String),
    /// A remote does not answer, or refuses to be read.
    Unreachable(Why),
    Failed(Why),
    /// A hook or a rule of the remote has declined the commits, with this message. Other commits may be accepted.
    Declined(Why),
    /// The remote or the forge refuses us whatever the commits are, with this message.
    Refused(Why),
    /// Our own database has failed during the call, which is not the Ticket's fault.
    Store(Why),
}

impl RepositoryError {
    pub fn why(&self) -> Why {
        match self {
            Self::Lost(ticket) => why::commits_lost(ticket),
            Self::Diverged(_) => why::remote_branch_moved(),
            Self::Unusable(why)
            | Self::Unreachable(why)
            | Self::Failed(why)
            | Self::Declined(why)
            | Self::Refused(why)
            | Self::Store(why) => why.clone(),
        }
    }
}
