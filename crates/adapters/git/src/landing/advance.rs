//! Fast-forwarding one of the operator's local branches. A base of theirs is never moved in any other way.

use std::path::{Path, PathBuf};
use std::process::Output;

use concierge_ports::outbound::landings::Advance;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;
use concierge_ports::why;

use super::live_files;
use crate::git::{FETCH, Git, error_message, failed};

/// A fast-forward merge. The flags override settings that would make git stash, squash or overwrite. Even an ignored
/// file may be unsaved work. No signature is verified, since we have signed the commit if that is required.
const MERGE: [&str; 9] = [
    "merge",
    "--quiet",
    "--ff-only",
    "--no-autostash",
    "--no-squash",
    "--no-overwrite-ignore",
    "--no-stat",
    "--no-verify-signatures",
    "--",
];

pub async fn advance(git: Git<'_>, branch: &str, from: &CommitId, to: &CommitId) -> Result<Advance, RepositoryError> {
    let working_tree = working_tree(git, branch).await?;
    let working_tree = working_tree.as_deref();
    if git.commit(to).await?.is_none() || git.commit(branch).await?.as_ref() != Some(from) {
        return Ok(Advance::Stale);
    }
    if let Some(directory) = working_tree
        && let Some(why) = live_files::refusal_reason(Git { directory, ..git }, git, from, to).await?
    {
        return Ok(Advance::Refused(why));
    }
    let attempt = async || match working_tree {
        Some(directory) => run_detached(Git { directory, ..git }, &[&MERGE[..], &[to.as_str()]].concat(), &[]).await,
        // Unlike `update-ref`, a fetch refuses to move a branch that is being rebased or bisected.
        None => run_detached(git, &[&FETCH[..], &[".", &format!("{to}:{branch}")]].concat(), &[]).await,
    };
    let is_locked = async || is_locked(Git { directory: working_tree.unwrap_or(git.directory), ..git }, branch).await;
    let mut output = attempt().await?;
    // An editor's git may have held a lock for a moment. If the lock is gone by now, try once more.
    if !output.status.success() && git.commit(branch).await?.as_ref() == Some(from) {
        if is_locked().await? {
            return Err(failed(error_message(&output)));
        }
        output = attempt().await?;
    }
    let now = git.commit(branch).await?.unwrap_or_default();
    if git.contains(&now, to).await? {
        return Ok(Advance::Done);
    }
    let message = error_message(&output);
    let name = branch.trim_start_matches("refs/heads/");
    match working_tree {
        _ if now != *from => Ok(Advance::Stale),
        _ if is_locked().await? => Err(failed(message)),
        Some(directory) => Ok(Advance::Refused(why::base_checked_out(name, directory.display(), message))),
        None => Ok(Advance::Refused(why::base_cannot_move(name, message))),
    }
}

/// Returns the working tree in which the branch is checked out.
pub async fn working_tree(git: Git<'_>, branch: &str) -> Result<Option<PathBuf>, RepositoryError> {
    let listed = git.run(&["worktree", "list", "--porcelain"]).await?;
    let has_it = |entry: &&str| entry.lines().any(|line| line.strip_prefix("branch ") == Some(branch));
    let working_tree =
        listed.split("\n\n").find(has_it).and_then(|entry| entry.lines().next()?.strip_prefix("worktree "));
    // `git worktree list` gives a wrong path for a repository whose git directory lies elsewhere, so the project's own
    // path is preferred.
    let is_here = git.ask(&["symbolic-ref", "--quiet", "HEAD"]).await?.as_deref() == Some(branch);
    Ok(working_tree.map(|listed| if is_here { git.directory.to_owned() } else { PathBuf::from(listed) }))
}

/// Whether another git holds a lock that moving the branch needs.
async fn is_locked(git: Git<'_>, branch: &str) -> Result<bool, RepositoryError> {
    let locks = ["index", "HEAD", "ORIG_HEAD", "reftable/tables.list", branch].map(|name| format!("{name}.lock"));
    let asked = locks.iter().flat_map(|lock| ["--git-path", lock]);
    let paths = git.run(&Vec::from_iter(["rev-parse", "--path-format=absolute"].into_iter().chain(asked))).await?;
    Ok(paths.lines().any(|path| Path::new(path).exists()))
}

/// Runs git so that it finishes even if the engine is killed. Half an update would leave the operator with a stale lock
/// and a mix of old and new files.
pub async fn run_detached(git: Git<'_>, args: &[&str], input: &[u8]) -> Result<Output, RepositoryError> {
    let mut command = git.command(args).await?;
    command.kill_on_drop(false).env("GIT_REFLOG_ACTION", "concierge land");
    #[cfg(unix)]
    command.process_group(0);
    git.execute(&mut command, input).await
}
