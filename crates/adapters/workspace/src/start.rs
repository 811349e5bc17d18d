//! Making a Ticket's clone.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::{Base, Project};
use tempfile::TempDir;

use crate::caches;
use crate::git::{Git, complaint, failed, printed};

const IDENTITY: [(&str, &str); 2] = [("user.name", "Concierge Worker"), ("user.email", "concierge@localhost")];
/// A worker can replace the record of its base with anything.
const RECORD_BYTES: u64 = 4096;

fn unusable(why: String) -> RepositoryError {
    RepositoryError::Unusable(why)
}

/// A pull request starts from the remote's branch, so that it never carries commits that the operator has not pushed.
pub async fn base(git: Git<'_>, project: &Project) -> Result<Base, RepositoryError> {
    let path = &project.path;
    let found = git.output(&["rev-parse", "--show-cdup"]).await?;
    if !found.status.success() || !printed(&found).is_empty() {
        let why = if found.status.success() { "it is a folder in one".into() } else { complaint(&found) };
        return Err(unusable(format!("{path} is not the top of a git repository ({why})")));
    }
    if git.commit("refs/heads/concierge").await?.is_some() {
        return Err(unusable(format!(
            "the branch concierge in {path} leaves no room for concierge/<ticket>; rename it"
        )));
    }
    if git.run(&["rev-list", "--max-count=1", "--all"]).await?.is_empty() {
        return Err(unusable(format!("the repository at {path} has no commit yet")));
    }
    if project.pull_requests && git.ask(&["remote", "get-url", "origin"]).await?.is_none() {
        return Err(unusable(format!("pullRequests needs a remote called origin in {path}")));
    }
    let name = match &project.base {
        Some(base) => base.clone(),
        None => default_branch(git, project.pull_requests).await?,
    };
    let (reference, place) =
        if project.pull_requests { (git.fetch(&name).await?, "the origin of ") } else { (Some(name.clone()), "") };
    let missing = || unusable(format!("there is no base {name:?} in {place}{path}"));
    let commit = git.commit(&reference.ok_or_else(missing)?).await?.ok_or_else(missing)?;
    Ok(Base { name, commit })
}

async fn default_branch(git: Git<'_>, of_origin: bool) -> Result<String, RepositoryError> {
    let listed =
        if of_origin { git.ask_origin(&["ls-remote", "--symref", "origin", "HEAD"]).await? } else { String::new() };
    let theirs = listed.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
    let ours = git.ask(&["symbolic-ref", "--quiet", "--short", "HEAD"]).await?;
    Ok(theirs.map(Into::into).or(ours).unwrap_or_else(|| "HEAD".into()))
}

/// The base of a clone that is there already.
pub fn recorded(clone: &Path) -> Option<Base> {
    let record = clone.join(caches::FOLDER).join("base.json");
    record.is_file().then(|| serde_json::from_reader(File::open(record).ok()?.take(RECORD_BYTES)).ok())?
}

/// A clone with no files yet, in a folder beside `to`. `refs` are names with their commits, and the first is `HEAD`.
pub async fn clone(
    project: Git<'_>,
    to: &Path,
    base: &Base,
    refs: &[(String, String)],
) -> Result<TempDir, RepositoryError> {
    let root = to.with_file_name("");
    fs::create_dir_all(&root).map_err(failed)?;
    let partial = tempfile::Builder::new().prefix(crate::CLONING).tempdir_in(root).map_err(failed)?;
    let git = Git { directory: partial.path(), ..project };
    // With hard links, a worker could damage the operator's objects.
    let source = project.directory.to_string_lossy();
    git.run(&[
        "clone",
        "--quiet",
        "--no-hardlinks",
        "--no-checkout",
        "--template=",
        "--origin=origin",
        "--",
        &source,
        ".",
    ])
    .await?;
    for (index, (name, commit)) in refs.iter().enumerate() {
        // The clone of a shallow repository has only what its branches lead to.
        if git.commit(commit).await?.is_none() {
            git.run(&["fetch", "--quiet", "--update-shallow", "origin", commit]).await?;
        }
        git.run(&["update-ref", name, commit]).await?;
        if index == 0 {
            git.run(&["symbolic-ref", "HEAD", name]).await?;
        }
    }
    for (key, fallback) in IDENTITY {
        git.run(&["config", "--", key, project.ask(&["config", key]).await?.as_deref().unwrap_or(fallback)]).await?;
    }
    // Nobody is there to unlock a key.
    git.run(&["config", "commit.gpgSign", "false"]).await?;
    caches::prepare(partial.path()).map_err(failed)?;
    let record = serde_json::to_string(base).map_err(failed)?;
    fs::write(partial.path().join(caches::FOLDER).join("base.json"), record).map_err(failed)?;
    Ok(partial)
}
