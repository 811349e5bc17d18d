//! Finding where a commit's own change begins, when it builds on a base and on other results.

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use crate::git::Git;
use crate::tree_merge;

/// What a commit's own change is compared with.
pub struct Start {
    /// The fork point that is most like the commit.
    pub commit: CommitId,
    /// The files of that fork point, with the changes of the other fork points.
    pub tree: String,
}

/// Lists the latest commits that `commit` shares with any of `bases`.
pub async fn all(git: Git<'_>, commit: &CommitId, bases: &[CommitId]) -> Result<Vec<CommitId>, RepositoryError> {
    let mut commits = vec![commit.as_str()];
    commits.extend(bases.iter().map(CommitId::as_str));
    Ok(git.merge_base(&["--all"], &commits).await?.unwrap_or_default().lines().map(Into::into).collect())
}

/// A commit that shares no history with the bases is compared with the first of them.
pub async fn start(git: Git<'_>, commit: &CommitId, bases: &[CommitId]) -> Result<Start, RepositoryError> {
    let forks = nearest_first(git, commit, all(git, commit, bases).await?).await?;
    let nearest = forks.first().or(bases.first()).unwrap_or(commit).clone();
    let mut tree = git.tree(&nearest).await?;
    for other in forks.iter().skip(1) {
        let Some(shared) = git.merge_base(&[], &[nearest.as_str(), other.as_str()]).await? else { continue };
        let shared = git.tree(&shared).await?;
        let theirs = git.tree(other).await?;
        // Two fork points usually change the same files because the nearer one has the other's change, squashed.
        let merged = tree_merge::merge(git, &shared, &tree, &theirs).await?;
        tree = merged.unwrap_or(tree);
    }
    Ok(Start { commit: nearest, tree })
}

/// Sorts the fork points by the number of lines in which the commit differs from each.
async fn nearest_first(
    git: Git<'_>,
    commit: &CommitId,
    forks: Vec<CommitId>,
) -> Result<Vec<CommitId>, RepositoryError> {
    if forks.len() < 2 {
        return Ok(forks);
    }
    let mut measured = Vec::new();
    for fork in forks {
        let counts = git.run(&["diff-tree", "-r", "--shortstat", fork.as_str(), commit.as_str()]).await?;
        let distance: u64 = counts.split_whitespace().filter_map(|word| word.parse::<u64>().ok()).sum();
        measured.push((distance, fork));
    }
    measured.sort_by_key(|(distance, _)| *distance);
    Ok(measured.into_iter().map(|(_, fork)| fork).collect())
}
