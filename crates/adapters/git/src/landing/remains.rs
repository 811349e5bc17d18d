//! How much of a change the base's files have, whatever its history says. The change leads from `start` to `end`. No
//! merge driver or filter runs.

use std::collections::BTreeSet;
use std::fs;

use concierge_ports::outbound::repositories::RepositoryError;

use crate::git::{Git, error_message, failed};

/// Whether every file of the change is as the change has left it.
pub async fn is_whole(git: Git<'_>, tip: &str, start: &str, end: &str) -> Result<bool, RepositoryError> {
    let changed = BTreeSet::from_iter(git.differing_paths(start, end).await?);
    Ok(!git.differing_paths(end, tip).await?.iter().any(|path| changed.contains(path)))
}

/// Whether nothing of the change is left, so that taking it back would alter no file.
pub async fn is_absent(git: Git<'_>, tip: &str, start: &str, end: &str) -> Result<bool, RepositoryError> {
    let changed = git.differing_paths(start, end).await?;
    let edited = BTreeSet::from_iter(git.differing_paths(start, tip).await?);
    for path in &changed {
        if edited.contains(path) && would_change(git, [tip, end, start], path).await? != Some(false) {
            return Ok(false);
        }
    }
    Ok(!changed.is_empty())
}

/// Whether a merge would change that file. `commits` are the base, the fork point and what is merged. Returns `None` if
/// the merge conflicts, or if one of the commits lacks the file.
pub async fn would_change(git: Git<'_>, commits: [&str; 3], path: &str) -> Result<Option<bool>, RepositoryError> {
    let folder = tempfile::tempdir().map_err(failed)?;
    let files = ["base", "fork", "result"].map(|name| folder.path().join(name));
    for (commit, file) in commits.into_iter().zip(&files) {
        let Some(content) = git.file(commit, path).await? else { return Ok(None) };
        fs::write(file, content).map_err(failed)?;
    }
    let merged = git.execute(git.command(&["merge-file", "--stdout"]).await?.args(&files), &[]).await?;
    // Every exit status is an answer: the number of conflicts, or that the file is binary.
    if merged.status.code().is_none() {
        return Err(failed(error_message(&merged)));
    }
    let before = fs::read(&files[0]).map_err(failed)?;
    Ok(merged.status.success().then_some(merged.stdout != before))
}
