//! Which tracked files a command changes, in a working copy and in its submodules.

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why;

use crate::git::{failed, is_commit_name};
use crate::sandboxed::{SandboxedCopy, quoted};

const FUNCTIONS: &str = include_str!("../scripts/snapshot.sh");
/// Prints only the first changed files, since the Harness would cut a long list at its beginning.
const FIRST_CHANGES: &str = "in_each_repository print_changes > .git/rewritten; head -n 50 .git/rewritten";

/// The state of the tracked files. It has one line for each repository, with the id of its tree and its path.
pub struct Snapshot(String);

impl Snapshot {
    pub async fn take(place: &SandboxedCopy<'_>) -> Result<Self, RepositoryError> {
        let listed = place.script(&format!("{FUNCTIONS}in_each_repository print_snapshot")).await?;
        let is_whole = listed.lines().next().and_then(|top| top.strip_suffix(' ')).is_some_and(is_commit_name);
        is_whole.then_some(Self(listed)).ok_or_else(|| failed(why::git_named_no_files()))
    }

    /// Lists the first of the files that have changed since the snapshot.
    pub async fn changes(&self, place: &SandboxedCopy<'_>) -> Result<Vec<String>, RepositoryError> {
        let changed = place.script(&format!("{FUNCTIONS}earlier={}\n{FIRST_CHANGES}", quoted(&self.0))).await?;
        Ok(changed.lines().map(Into::into).collect())
    }
}
