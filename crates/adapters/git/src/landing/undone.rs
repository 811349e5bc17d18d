//! Finding out which landed changes the base has lost since, by a revert or because it was rewritten.

use std::collections::BTreeSet;

use concierge_ports::outbound::landings::{LandedChange, Sides, Undoing};
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use super::{merged, remains, reverting};
use crate::git::Git;
use crate::{forks, history};

pub async fn undone(
    git: Git<'_>,
    since: Option<&CommitId>,
    tip: &CommitId,
    changes: &[LandedChange],
) -> Result<Vec<Option<Undoing>>, RepositoryError> {
    let named: Vec<_> = changes.iter().flat_map(commits_of).chain(since.cloned()).collect();
    let present = BTreeSet::from_iter(history::present(git, &named).await?);
    let since = since.filter(|since| present.contains(*since));
    let known: Vec<_> = changes.iter().map(|change| only_present(change, &present)).collect();
    let mut found = reverting::find(git, since, tip, &known).await?;
    let lost = lost_commits(git, since, tip, &known).await?;
    for (at, change) in changes.iter().enumerate() {
        let is_lost = change.landed_at.as_ref().is_some_and(|it| lost.contains(it) || !present.contains(it));
        if is_lost && found[at].is_none() && is_dropped(git, tip, &known[at]).await? {
            found[at] = Some(Undoing::Dropped);
        }
    }
    Ok(found)
}

fn commits_of(change: &LandedChange) -> Vec<CommitId> {
    change.bases.iter().chain([&change.to]).chain(&change.landed_at).cloned().collect()
}

/// Leaves out the commits that the repository lacks. A change whose own commit is gone keeps no base, and so is never
/// taken for undone.
fn only_present(change: &LandedChange, present: &BTreeSet<CommitId>) -> LandedChange {
    let mut change = change.clone();
    change.bases.retain(|base| present.contains(base) && present.contains(&change.to));
    change.landed_at.take_if(|commit| !present.contains(&*commit));
    change
}

/// Lists commits that the base no longer has. Among them is the `landed_at` of each change that it has lost after
/// `since`.
async fn lost_commits(
    git: Git<'_>,
    since: Option<&CommitId>,
    tip: &CommitId,
    changes: &[LandedChange],
) -> Result<BTreeSet<CommitId>, RepositoryError> {
    let landings: Vec<_> = changes.iter().filter_map(|it| it.landed_at.as_deref().map(str::to_owned)).collect();
    let lost = list(git, &["rev-list", "--stdin"], &landings, tip).await?;
    // A base that was rebased long ago lacks many of them for good. If it has only grown from `since`, it can have lost
    // no commit but those that came after that.
    if let Some(since) = since
        && !lost.is_empty()
        && git.contains(tip, since).await?
    {
        let later = list(git, &["rev-list", "--ancestry-path", "--stdin"], &landings, since).await?;
        return Ok(&lost & &later);
    }
    Ok(lost)
}

/// Runs a `rev-list` on the commits that `heads` have and `known` lacks.
async fn list(
    git: Git<'_>,
    args: &[&str],
    heads: &[String],
    known: &str,
) -> Result<BTreeSet<CommitId>, RepositoryError> {
    let mut range = heads.to_vec();
    range.push(format!("^{known}"));
    let listed = git.run_with_lines(args, &range).await?;
    Ok(String::from_utf8_lossy(&listed).lines().map(Into::into).collect())
}

/// Whether a rewritten base has nothing of the change, and has not had it under another commit.
async fn is_dropped(git: Git<'_>, tip: &CommitId, change: &LandedChange) -> Result<bool, RepositoryError> {
    if change.bases.is_empty() {
        return Ok(false);
    }
    let start = forks::start(git, &change.to, &change.bases).await?;
    if !remains::is_absent(git, tip, &start.tree, &change.to).await? {
        return Ok(false);
    }
    let sides = Sides {
        branch: String::new(),
        tip: tip.clone(),
        result: change.to.clone(),
        landed: change.bases.clone(),
        dropped: Vec::new(),
    };
    Ok(!merged::was_merged(git, &sides).await?)
}
