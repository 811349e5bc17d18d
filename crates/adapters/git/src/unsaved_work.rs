//! Commits in a finished clone that its result does not carry: on other branches, and in nested repositories.
//!
//! This runs outside the sandbox, where git must not run in a clone. So it reads the ref files directly.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::branch_of;
use concierge_workdir::blocking;
use walkdir::WalkDir;

use crate::git::{Git, failed, is_commit_name};

const REF_FILE_BYTES: u64 = 20_000_000;

/// Names the first branch or nested repository whose commits exist only in the clone, such as "the branch idea".
pub async fn first(clone: &Path, site: CloneSite<'_>) -> Result<Option<String>, RepositoryError> {
    let top = clone.to_owned();
    let read = move || Ok((own_branches(&top.join(".git"))?, nested_with_work(&top)?));
    let (mut branches, nested) = blocking(read).await.map_err(failed)?;
    for ticket in site.checkout.beside.iter().map(|other| &other.ticket).chain([site.ticket]) {
        branches.remove(&branch_of(ticket));
    }
    for (branch, commit) in branches {
        let is_in_result = match &site.checkout.result {
            Some(result) => Git::of(site).contains(&result.commit, &commit).await?,
            None => false,
        };
        if !is_in_result && !Git::of(site).is_referenced(&commit).await {
            return Ok(Some(format!("the branch {branch}")));
        }
    }
    Ok(nested.map(|path| format!("the repository {path}")))
}

/// Finds a nested repository with commits of its own. Submodules are skipped: their `.git` is a file, and `done` is
/// refused while one has work.
fn nested_with_work(clone: &Path) -> io::Result<Option<String>> {
    let mut entries = WalkDir::new(clone).follow_root_links(false).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next().transpose()? {
        if entry.file_type().is_dir() && entry.file_name() == ".git" {
            entries.skip_current_dir();
            let is_unreadable = entry.path().join("reftable").exists();
            if entry.depth() > 1 && (is_unreadable || !own_branches(entry.path())?.is_empty()) {
                let folder = entry.path().parent().and_then(|folder| folder.strip_prefix(clone).ok());
                return Ok(folder.map(|folder| folder.display().to_string()));
            }
        }
    }
    Ok(None)
}

/// Returns the local branches whose commit is not the tip of any remote branch, each with its commit.
fn own_branches(git_dir: &Path) -> io::Result<BTreeMap<String, String>> {
    let packed = text(&git_dir.join("packed-refs"))?;
    let packed = packed.lines().filter_map(|line| line.split_once(' '));
    let mut refs: BTreeMap<String, String> = packed.map(|(commit, name)| (name.into(), commit.into())).collect();
    for entry in WalkDir::new(git_dir.join("refs")).follow_root_links(false).into_iter().flatten() {
        let name = entry.path().strip_prefix(git_dir).map_err(io::Error::other)?.to_string_lossy().replace('\\', "/");
        refs.insert(name, text(entry.path())?.trim().into());
    }
    refs.retain(|_, commit| is_commit_name(commit));
    let is_remote = |commit: &String| refs.iter().any(|(name, at)| name.starts_with("refs/remotes/") && at == commit);
    let branches = refs.iter().filter_map(|(name, commit)| Some((name.strip_prefix("refs/heads/")?, commit)));
    Ok(branches.filter(|(_, commit)| !is_remote(commit)).map(|(name, commit)| (name.into(), commit.clone())).collect())
}

/// Reads a file. Anything but a regular file reads as empty.
fn text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if fs::symlink_metadata(path).is_ok_and(|file| file.is_file()) {
        File::open(path)?.take(REF_FILE_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
