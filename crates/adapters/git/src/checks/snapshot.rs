//! The files of a working copy as they are on disk: which of them a command changes, and a commit that has them all.

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why;

use crate::git::{failed, is_commit_name};
use crate::sandboxed::{SandboxedCopy, quoted};

const FUNCTIONS: &str = include_str!("../scripts/snapshot.sh");
const SO_FAR: &str = "CONCIERGE_SO_FAR_HEAD";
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
        let changed = place
            .script(&format!("{FUNCTIONS}earlier={}\n{FIRST_CHANGES}", quoted(self.0.trim_end_matches('\n'))))
            .await?;
        Ok(changed.lines().map(Into::into).collect())
    }
}

/// Commits the files of a working copy, tracked or not, beside its branch. Returns the name of that commit's ref.
pub async fn commit_all(place: &SandboxedCopy<'_>) -> Result<&'static str, RepositoryError> {
    let script = format!("{FUNCTIONS}name={SO_FAR}\n{}", include_str!("../scripts/so_far.sh"));
    place.script(&script).await.map(|_| SO_FAR)
}
