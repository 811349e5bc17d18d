//! Examining a commit: screening it for secrets, running the project's check, and finding what it changes.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use crate::outbound::gathering::LogEnd;
use crate::outbound::repositories::{CloneSite, FileChange, Protection, RepositoryError};
use crate::outbound::shell::CommandOutput;
use crate::records::grant::Grant;
use crate::records::ids::TicketId;

#[async_trait]
pub trait Checks: Send + Sync {
    /// Brings the clone's commits into the project's repository, under no ref. If any commit holds something that may
    /// not leave the clone, it brings none and returns what it found. It does nothing for a Ticket with no clone.
    async fn screen_commits(
        &self,
        site: CloneSite<'_>,
        secrets: &SharedFinder,
    ) -> Result<Vec<Withheld>, RepositoryError>;
    /// Runs the project's `setup` and `check` on a commit of its repository. It waits until a check tree is free.
    async fn check(
        &self,
        site: CloneSite<'_>,
        commit: &str,
        place: CheckPlace,
        secrets: &SharedFinder,
    ) -> Result<CheckRun, RepositoryError>;
    /// Returns the last `bytes` bytes that the Ticket's latest check of the commit printed. It needs no sandbox.
    async fn check_log(&self, ticket: &TicketId, commit: &str, bytes: u64) -> Result<Option<LogEnd>, RepositoryError>;
    /// Lists the protected files in which a screened commit differs from the base.
    async fn protected(&self, site: CloneSite<'_>, commit: &str) -> Result<Vec<String>, RepositoryError>;
    /// Describes which files of the commit are protected, for the operator to read.
    async fn protection(&self, site: CloneSite<'_>, commit: &str) -> Result<Protection, RepositoryError>;
    /// Lists every file in which a screened commit differs from the base, with its patch.
    async fn changes(&self, site: CloneSite<'_>, commit: &str) -> Result<Vec<FileChange>, RepositoryError>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckPlace {
    /// One of the project's check trees, with the caches and the files of `keep` that earlier checks have left.
    Tree,
    /// The same, made anew.
    EmptiedTree,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CheckRun {
    /// Of the last command that ran.
    pub output: CommandOutput,
    /// The hosts and local ports that `setup` has reached.
    pub reached_by_setup: Vec<Grant>,
    /// That command was `setup`.
    pub has_setup_failed: bool,
    /// Whether it began with the files of `keep` that an earlier check had left.
    pub has_kept_files: bool,
    /// The first of the tracked files that the check has changed.
    pub rewritten: Vec<String>,
    /// The path of all that a failed command printed. The Ticket's worker can read it.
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
    /// One that the project's `copy` has brought in.
    CopiedFile,
    /// A secret out of such a file.
    CopiedValue,
    /// One in the folder of attachments.
    Attachment,
    /// With whose it is.
    Token(&'static str),
    /// With its size in bytes.
    LargeFile(u64),
}

/// Something in a commit that may not leave the clone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Withheld {
    /// Unset for a commit's message.
    pub file: Option<String>,
    pub what: Contraband,
}

/// A secret in a text. It has no `Debug`, so that it cannot reach a log.
pub struct Sighting {
    pub what: Contraband,
    /// The secret itself.
    pub lines: Vec<String>,
}

/// Knows secrets when it sees them.
pub trait SecretFinder: Send + Sync {
    fn find(&self, text: &str) -> Vec<Sighting>;
    /// Blanks them.
    fn scrub(&self, text: &mut String);
    /// That part of the text with its secrets blanked, including those that begin or end outside it.
    fn scrubbed_part(&self, text: &str, part: Range<usize>) -> String;
}

pub type SharedFinder = Arc<dyn SecretFinder>;
