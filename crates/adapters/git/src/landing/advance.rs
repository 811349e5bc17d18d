//! Moving one of the operator's branches forward, and never any other way.

use std::path::Path;
use std::process::Output;

use concierge_ports::outbound::landings::Advance;
use concierge_ports::outbound::repositories::RepositoryError;

use super::live_files;
use crate::git::{FETCH, Git, complaint, failed};

/// The flags overrule settings with which git would stash, squash or overwrite. An ignored file may be unsaved work too.
const MERGE: [&str; 8] =
    ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-squash", "--no-overwrite-ignore", "--no-stat", "--"];

pub async fn advance(git: Git<'_>, branch: &str, from: &str, to: &str) -> Result<Advance, RepositoryError> {
    let listed = git.run(&["worktree", "list", "--porcelain"]).await?;
    let has_it = |entry: &&str| entry.lines().any(|line| line.strip_prefix("branch ") == Some(branch));
    let working_tree =
        listed.split("\n\n").find(has_it).and_then(|entry| entry.lines().next()?.strip_prefix("worktree "));
    // Git cannot name the working tree of a repository whose git directory lies elsewhere.
    let is_here = git.ask(&["symbolic-ref", "--quiet", "HEAD"]).await?.as_deref() == Some(branch);
    let working_tree = working_tree.map(|listed| if is_here { git.directory } else { Path::new(listed) });
    if git.commit(to).await?.is_none() || git.commit(branch).await?.as_deref() != Some(from) {
        return Ok(Advance::Stale);
    }
    if let Some(directory) = working_tree
        && let Some(why) = live_files::objection(Git { directory, ..git }, git, from, to).await?
    {
        return Ok(Advance::Refused(why));
    }
    let attempt = async || match working_tree {
        Some(directory) => to_the_end(Git { directory, ..git }, &[&MERGE[..], &[to]].concat()).await,
        // Unlike `update-ref`, this refuses a branch that is being rebased or bisected.
        None => to_the_end(git, &[&FETCH[..], &[".", &format!("{to}:{branch}")]].concat()).await,
    };
    let is_locked = async || is_locked(Git { directory: working_tree.unwrap_or(git.directory), ..git }, branch).await;
    let mut output = attempt().await?;
    // An editor's git takes a lock for a moment, and may have given it back already.
    if !output.status.success() && git.commit(branch).await?.as_deref() == Some(from) {
        if is_locked().await? {
            return Err(failed(complaint(&output)));
        }
        output = attempt().await?;
    }
    let now = git.commit(branch).await?.unwrap_or_default();
    if git.contains(&now, to).await? {
        return Ok(Advance::Done);
    }
    let (said, name) = (complaint(&output), branch.trim_start_matches("refs/heads/"));
    match working_tree {
        _ if now != from => Ok(Advance::Stale),
        _ if is_locked().await? => Err(failed(said)),
        Some(directory) => Ok(Advance::Refused(format!(
            "{name} is checked out in {}, and cannot be updated without touching your work there; {said}",
            directory.display()
        ))),
        None => Ok(Advance::Refused(format!("{name} cannot be moved; {said}"))),
    }
}

/// Whether another git holds a lock that moving the branch needs.
async fn is_locked(git: Git<'_>, branch: &str) -> Result<bool, RepositoryError> {
    let locks = ["index", "HEAD", "ORIG_HEAD", "reftable/tables.list", branch].map(|name| format!("{name}.lock"));
    let asked = locks.iter().flat_map(|lock| ["--git-path", lock]);
    let paths = git.run(&Vec::from_iter(["rev-parse", "--path-format=absolute"].into_iter().chain(asked))).await?;
    Ok(paths.lines().any(|path| Path::new(path).exists()))
}

/// Git goes on even if we are killed, since half an update would leave the operator with a lock and mixed files.
async fn to_the_end(git: Git<'_>, args: &[&str]) -> Result<Output, RepositoryError> {
    let mut command = git.command(args).await?;
    command.kill_on_drop(false).env("GIT_REFLOG_ACTION", "concierge land");
    #[cfg(unix)]
    command.process_group(0);
    git.finish(&mut command, &[]).await
}
