//! Giving the operator a commit in a worktree of their repository.
//!
//! Git writes a worker's files here outside the sandbox. So no hook runs, no submodule is entered, and a commit that
//! changes a file which git itself would run is refused.

use std::fs;
use std::path::{self, Path, PathBuf};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::why;

use crate::git::{FETCH, Git, failed, is_commit_name, unusable};
use crate::history;
use crate::landing::live_files;
use crate::remotes::remote;

/// The commit at which we have left a worktree. Git keeps such a ref for each worktree apart, and removes it with that.
const LEFT_AT: &str = "refs/worktree/concierge";
const STATUS: [&str; 4] = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=all"];
/// Even an ignored file may be unsaved work.
const CHECKOUT: [&str; 5] = ["checkout", "--quiet", "--detach", "--no-recurse-submodules", "--no-overwrite-ignore"];

pub async fn add(
    git: Git<'_>,
    project: &Project,
    ticket: &TicketId,
    commit: &CommitId,
    directory: Option<&str>,
) -> Result<String, RepositoryError> {
    let directory = place(git.directory, ticket, directory)?;
    let path = directory.to_string_lossy().into_owned();
    provide(git, project, commit).await?;
    refuse_live_files(git, commit).await?;
    let tree = Git { directory: &directory, ..git };
    if !fs::read_dir(&directory).is_ok_and(|mut entries| entries.next().is_some()) {
        // With `--force`, git forgets a worktree whose folder the operator has deleted.
        git.run(&["worktree", "add", "--quiet", "--force", "--detach", "--", &path, commit]).await?;
    } else if is_detached_worktree(git, &directory).await? {
        move_to(tree, commit).await?;
    } else {
        return Err(unusable(why::worktree_place_taken(path)));
    }
    tree.run(&["update-ref", LEFT_AT, commit]).await?;
    Ok(path)
}

fn place(repository: &Path, ticket: &TicketId, directory: Option<&str>) -> Result<PathBuf, RepositoryError> {
    let name = repository.file_name().unwrap_or_default().display();
    let beside = repository.with_file_name(format!("{name}-{ticket}"));
    path::absolute(directory.map_or(beside, PathBuf::from)).map_err(failed)
}

/// Fetches a commit that only the remote has, as when a forge has made it or another host has pushed it.
async fn provide(git: Git<'_>, project: &Project, commit: &CommitId) -> Result<(), RepositoryError> {
    if project.pushes() && is_commit_name(commit) && git.commit(commit).await?.is_none() {
        let remote = remote::base_remote(git, project).await?;
        git.run_remote(&[&FETCH[..], &["--", &remote, commit]].concat()).await?;
    }
    history::require(git, commit).await
}

/// Only what the commit adds to the operator's own history counts.
async fn refuse_live_files(git: Git<'_>, commit: &CommitId) -> Result<(), RepositoryError> {
    let known = match git.merge_base(&[], &["HEAD", commit]).await? {
        Some(fork) => fork,
        // With no input, this names the empty tree.
        None => git.run(&["hash-object", "-t", "tree", "--stdin"]).await?,
    };
    let changed = live_files::first_changed(git, git, &known, commit).await?;
    changed.map_or(Ok(()), |file| Err(unusable(why::worktree_has_live_file(file))))
}

/// The project's repository is asked, since git must not run in a folder that may be anybody's.
async fn is_detached_worktree(git: Git<'_>, directory: &Path) -> Result<bool, RepositoryError> {
    let wanted = directory.canonicalize().map_err(failed)?;
    let listed = git.run(&["worktree", "list", "--porcelain"]).await?;
    let is_wanted = |line: &str| {
        line.strip_prefix("worktree ").is_some_and(|path| fs::canonicalize(path).is_ok_and(|path| path == wanted))
    };
    // The first entry is the operator's own working tree.
    let entry = listed.split("\n\n").skip(1).find(|entry| entry.lines().any(is_wanted));
    Ok(entry.is_some_and(|entry| entry.lines().any(|line| line == "detached")))
}

async fn move_to(tree: Git<'_>, commit: &CommitId) -> Result<(), RepositoryError> {
    let head = tree.commit("HEAD").await?;
    if head.as_ref() == Some(commit) {
        return Ok(());
    }
    if head != tree.commit(LEFT_AT).await? || !tree.run(&STATUS).await?.is_empty() {
        return Err(unusable(why::worktree_was_changed(tree.directory.display())));
    }
    tree.run(&[&CHECKOUT[..], &[commit.as_str(), "--"]].concat()).await.map(drop)
}
