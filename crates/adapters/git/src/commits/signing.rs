//! Signing a worker's commits. The sandbox has no key, so they are made again in the project's repository.

use std::collections::BTreeMap;
use std::fs;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::branch_of;
use concierge_ports::records::ids::CommitId;
use concierge_workdir::layout;
use tempfile::NamedTempFile;

use super::committer::{Committer, NewCommit};
use super::listing::{self, Original};
use crate::export;
use crate::git::{Git, failed, is_commit_name, records};
use crate::sandboxed::{SandboxedCopy, quoted};
use crate::source_repository::SourceRepository;
use crate::working_copy::settings::DEFAULTS;

/// Prints the commits that the repository has never had on a ref, with their headers. The reflogs count because a worker
/// may have pulled a commit that the base has dropped since, which is recognised only by its id. The commits that are
/// kept for reading belong to no result yet.
const NEW_COMMITS: [&str; 9] = [
    "rev-list",
    "--header",
    "--boundary",
    "--ignore-missing",
    "--stdin",
    "--not",
    "--exclude=refs/concierge/unchecked/*",
    "--all",
    "--reflog",
];
const EMAIL: &str = "user.email";

pub async fn sign(
    clone: &SandboxedCopy<'_>,
    commit: &CommitId,
    kept: &[CommitId],
) -> Result<Option<CommitId>, RepositoryError> {
    let git = Git::of(clone.site);
    if git.ask(&["config", "--type=bool", "commit.gpgSign"]).await?.as_deref() != Some("true") {
        return Ok(None);
    }
    let source = SourceRepository::open(git).await?;
    let originals = unsigned_commits(&source, commit, kept).await?;
    let committer = Committer::new(git, &source, &clone.directory)?;
    let mut copies = BTreeMap::<CommitId, CommitId>::new();
    for Original { id, parents, tree, author, message } in &originals {
        let parents: Vec<_> = parents.iter().map(|parent| copies.get(parent).unwrap_or(parent)).collect();
        let new = NewCommit { tree, parents: &parents, message, author: Some(author) };
        // A locked key must not hold finished work back, so the commits then stay as they are.
        let Ok(Some(copy)) = committer.commit_signed(&new).await else { return Ok(None) };
        copies.insert(id.clone(), copy);
    }
    let Some(head) = copies.get(commit) else { return Ok(None) };
    let made: Vec<_> = copies.values().map(ToString::to_string).collect();
    let pack = git.run_with_lines(&["pack-objects", "--quiet", "--stdout"], &made).await?;
    let has_moved = move_branch(clone, &pack, commit, head).await?;
    Ok(has_moved.then(|| head.clone()))
}

pub async fn is_signed_copy(git: Git<'_>, commit: &CommitId, copy: &CommitId) -> Result<bool, RepositoryError> {
    for each in [copy, commit] {
        if !is_commit_name(each) || export::require_complete(git, each).await.is_err() {
            return Ok(false);
        }
    }
    let text = git.run(&["cat-file", "commit", copy.as_str()]).await?;
    Ok(is_signed(&text) && git.tree(copy).await? == git.tree(commit).await?)
}

/// Lists the worker's commits that may be made again, each after its parents. A commit that is signed, or that somebody
/// else has committed, keeps its id, and so its ancestors keep theirs.
async fn unsigned_commits(
    source: &SourceRepository,
    commit: &CommitId,
    kept: &[CommitId],
) -> Result<Vec<Original>, RepositoryError> {
    let default_email = DEFAULTS.into_iter().find(|(key, _)| *key == EMAIL).map(|(_, email)| email);
    let email = source.setting("committer.email").or(source.setting(EMAIL)).or(default_email);
    let address = format!("<{}>", email.unwrap_or_default());
    let is_workers = |text: &str| headers(text).any(|line| line.starts_with("committer ") && line.contains(&address));
    let listed = records(&source.git().run_with_lines(&NEW_COMMITS, &listing::range(commit, kept)).await?);
    if listed.is_empty() {
        return Ok(Vec::new());
    }
    // Git marks a commit that is just outside the range with a dash.
    let others = listed.iter().filter(|text| text.starts_with('-') || is_signed(text) || !is_workers(text));
    let ids = others.filter_map(|text| text.trim_start_matches('-').lines().next());
    let left_out: Vec<CommitId> = ids.map(Into::into).collect();
    listing::list(source.git(), commit, &left_out).await
}

/// The lines of a commit's text that come before its message.
fn headers(text: &str) -> impl Iterator<Item = &str> {
    text.lines().take_while(|line| !line.is_empty())
}

fn is_signed(text: &str) -> bool {
    headers(text).any(|line| line.starts_with("gpgsig"))
}

/// Gives the clone the commits of `pack`, and moves its branch. Returns `false` if the branch is no longer at `from`.
async fn move_branch(
    clone: &SandboxedCopy<'_>,
    pack: &[u8],
    from: &CommitId,
    to: &CommitId,
) -> Result<bool, RepositoryError> {
    // A sandbox may be unable to read the project's repository, but it can always read the clone's annex.
    let annex = layout::annex(&clone.directory);
    fs::create_dir_all(&annex).map_err(failed)?;
    let file = NamedTempFile::new_in(&annex).map_err(failed)?.into_temp_path();
    fs::write(&file, pack).map_err(failed)?;
    let path = quoted(&file.to_string_lossy());
    let branch = quoted(&format!("refs/heads/{}", branch_of(clone.site.ticket)));
    let variables = format!("pack={path} branch={branch} from={from} to={to}\n");
    let tip = clone.script(&(variables + include_str!("../scripts/take_signed.sh"))).await?;
    Ok(tip.trim() == to.as_str())
}
