//! Examining a commit: screening it for secrets, running the project's check, and finding what it changes.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use crate::outbound::gathering::LogEnd;
use crate::outbound::repositories::{CloneSite, FileChange, Protection, RepositoryError};
use crate::outbound::shell::CommandOutput;
use crate::records::grant::Grant;
use crate::records::ids::{CommitId, TicketId};

#[async_trait]
pub trait Checks: Send + Sync {
    /// Brings the clone's commits into the project's repository, under no ref. If any commit holds something that may
    /// not leave the clone, it brings none and returns what it found. It does nothing for a Ticket with no clone.
    ///
    /// `head` is the last of the commits, if the caller goes on to use a certain one. A worker's process can move `HEAD`.
    async fn screen_commits(
        &self,
        site: CloneSite<'_>,
        head: Option<&CommitId>,
        secrets: &SharedFinder,
    ) -> Result<Vec<Withheld>, RepositoryError>;
    /// Runs the project's `setup` and `check` on a commit of its repository. It waits until a check tree is free.
    async fn check(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        place: CheckPlace,
        secrets: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError>;
    /// Returns the last `bytes` bytes that the Ticket's latest check of the commit printed. While that check
    /// runs, it returns the last whole lines so far. It needs no sandbox.
    async fn check_log(
        &self,
        ticket: &TicketId,
        commit: &CommitId,
        bytes: u64,
    ) -> Result<Option<LogEnd>, RepositoryError>;
    /// Returns the last whole lines that `setup` has printed in the Ticket's clone, with their secrets blanked. It is
    /// unset unless `setup` is running there.
    async fn setup_log(&self, ticket: &TicketId, secrets: &SharedFinder) -> Result<Option<String>, RepositoryError>;
    /// Lists the protected files in which a screened commit differs from the base.
    async fn protected(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Vec<String>, RepositoryError>;
    /// Describes which files of the commit are protected, for the operator to read.
    async fn protection(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Protection, RepositoryError>;
    /// Lists every file in which a screened commit differs from the base, with its patch.
    async fn changes(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<Vec<FileChange>, RepositoryError>;

    /// Lists the files of a screened commit's own change, which leaves out the results that it builds on. A renamed file
    /// counts as deleted and added.
    async fn own_change(&self, site: CloneSite<'_>, commit: &CommitId) -> Result<OwnChange, RepositoryError>;

    /// Returns the text of each path in the commit. It is empty for a path that is missing, is no regular file, or is
    /// larger than a megabyte.
    async fn read_texts(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        paths: &[String],
    ) -> Result<Vec<String>, RepositoryError>;

    /// Makes a commit under no ref that is like `commit`, except that it has those paths as `source` has or lacks them.
    /// The same arguments make the same commit. Checking it leaves the log of the Ticket's own check in place.
    async fn with_files_of(
        &self,
        site: CloneSite<'_>,
        commit: &CommitId,
        source: &CommitId,
        paths: &[String],
    ) -> Result<CommitId, RepositoryError>;

    /// Brings the clone's files, committed or not, into the project's repository as a commit under no ref. It changes
    /// nothing that the worker sees. If anything may not leave the clone, it brings nothing and returns what it found.
    async fn screen_work_so_far(
        &self,
        site: CloneSite<'_>,
        secrets: &SharedFinder,
    ) -> Result<Result<CommitId, Vec<Withheld>>, RepositoryError>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckPlace {
    /// One of the project's check trees, with the caches and the files of `keep` that earlier checks have left.
    Tree,
    /// A check tree that is made anew, with nothing left from earlier checks.
    EmptiedTree,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CheckRun {
    /// The output of the last command that ran.
    pub output: CommandOutput,
    /// The hosts and local ports that `setup` has reached.
    pub reached_by_setup: Vec<Grant>,
    /// Whether `setup` failed, so that `check` did not run.
    pub has_setup_failed: bool,
    /// Whether the run began with the files of `keep` that an earlier check had left.
    pub has_kept_files: bool,
    /// The first of the tracked files that the check has changed.
    pub rewritten: Vec<String>,
    /// Set if a command failed. It is the path of that command's whole output, which the Ticket's worker can read.
    pub log: Option<String>,
    pub times: CheckTimes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckTimes {
    pub files: Duration,
    pub setup: Duration,
    pub check: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contraband {
    ConfiguredSecret,
    PrivateKey,
    /// A file that the project's `copy` has put into the clone.
    CopiedFile,
    /// A secret value from a file of `copy`.
    CopiedValue,
    /// A file in the folder of attachments.
    Attachment,
    /// A token in a well-known format, with the name of its service.
    Token(&'static str),
    /// A file over the project's size limit, with its size in bytes.
    LargeFile(u64),
}

/// Something in a commit that may not leave the clone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Withheld {
    /// The file's path. It is unset if the finding is in a commit message.
    pub file: Option<String>,
    pub what: Contraband,
}

/// A secret in a text. It has no `Debug`, so that it cannot reach a log.
pub struct Sighting {
    pub what: Contraband,
    /// The secret itself.
    pub lines: Vec<String>,
}

/// Finds and blanks secrets in text.
pub trait SecretFinder: Send + Sync {
    fn find(&self, text: &str) -> Vec<Sighting>;
    /// Blanks every secret in the text.
    fn scrub(&self, text: &mut String);
    /// Returns that part of the text with its secrets blanked, including secrets that begin or end outside the part.
    fn scrubbed_part(&self, text: &str, part: Range<usize>) -> String;
}

pub type SharedFinder = Arc<dyn SecretFinder>;

/// What a result changes by itself.
#[derive(Clone, Debug, Default)]
pub struct OwnChange {
    /// A commit with the files that the change begins from.
    pub start: CommitId,
    pub files: Vec<(String, Edit)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Added,
    Modified,
    Deleted,
}
