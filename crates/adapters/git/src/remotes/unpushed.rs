//! What a push would add to the remote, file by file. Only git's plumbing runs, so no merge driver or filter does.

use std::collections::BTreeSet;

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ci::FileVersion;
use concierge_ports::records::ids::CommitId;
use concierge_ports::why;

use crate::git::{Git, failed, records};

/// With `-c`, a merge lists only the files in which it differs from all its parents.
const DIFF: [&str; 9] =
    ["diff-tree", "--stdin", "-r", "-z", "-c", "--root", "--no-commit-id", "--no-renames", "--ignore-submodules=none"];

/// Lists the commits that the remote's branches are known to have. The head of a pull request from a fork is left out:
/// its CI has run without the repository's secrets, and would get them on a branch of ours.
pub async fn on_remote(site: CloneSite<'_>) -> Result<Vec<CommitId>, RepositoryError> {
    let pushed_by_us = format!("refs/remotes/origin/{}", site.project.branch_of(&"*".into()));
    let fetched_by_us = ["refs/concierge/origin/", "refs/concierge/remotes/*/heads/**"];
    let list = [&["for-each-ref", "--format=%(objectname)", &pushed_by_us][..], &fetched_by_us].concat();
    let listed = Git::of(site).run(&list).await?;
    let is_from_fork = site.checkout.theirs.as_ref().is_some_and(|theirs| theirs.fork.is_some());
    let base = site.checkout.base.as_ref().filter(|_| !is_from_fork).map(|base| base.commit.as_str());
    Ok(listed.lines().chain(base).map(Into::into).collect())
}

/// Lists every version of every file in the commits that `commit` has and no commit of `known` has.
pub async fn versions(
    git: Git<'_>,
    commit: &CommitId,
    known: &[CommitId],
) -> Result<Vec<FileVersion>, RepositoryError> {
    let range: Vec<_> = known.iter().map(|known| format!("^{known}")).chain([commit.to_string()]).collect();
    let listed = git.run_with_lines(&["rev-list", "--boundary", "--stdin"], &range).await?;
    let listed = String::from_utf8_lossy(&listed);
    let (boundary, new): (Vec<_>, Vec<_>) = listed.lines().partition(|line| line.starts_with('-'));
    let mut versions = changes(git, &new).await?;
    // A merge can undo a change by taking one parent's file, which shows only against the latest known commits.
    if !boundary.is_empty() {
        let starts = boundary.iter().map(|line| line.trim_start_matches('-'));
        let latest = git.run(&Vec::from_iter(["merge-base", "--independent"].into_iter().chain(starts))).await?;
        versions.extend(changes(git, &[&format!("{commit} {}", latest.replace('\n', " "))]).await?);
    }
    Ok(versions.into_iter().collect())
}

/// Lists the file versions that commits introduce. Each line names a commit, followed by the commits to compare it with
/// if those are not its parents.
async fn changes(git: Git<'_>, lines: &[&str]) -> Result<BTreeSet<FileVersion>, RepositoryError> {
    let records = records(&git.run_with_lines(&DIFF, lines).await?);
    let (pairs, rest) = records.as_chunks();
    let version = |[change, path]: &[String; 2]| {
        let object = change.strip_prefix(':')?.rsplit(' ').nth(1)?;
        Some(FileVersion { path: path.clone(), object: object.into() })
    };
    let versions = pairs.iter().map(version).collect::<Option<_>>().filter(|_| rest.is_empty());
    versions.ok_or_else(|| failed(why::git_listed_no_changes()))
}
