//! Finding out whether somebody has merged a result into its base by hand. Only git's plumbing runs, so no merge driver
//! or filter does.

use std::collections::BTreeSet;

use concierge_ports::outbound::landings::Sides;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use super::{patches, remains};
use crate::git::Git;

/// How many of the base's commits are compared.
const COMMITS: &str = "--max-count=500";
/// The most paths that are passed to git. With more, the command line would be too long, so whole commits are compared.
const MAX_PATHS: usize = 200;

/// Whether the result has been brought into the base, even if it was taken back since.
pub async fn was_merged(git: Git<'_>, sides @ Sides { tip, result, .. }: &Sides) -> Result<bool, RepositoryError> {
    if git.contains(tip, result).await? {
        return Ok(true);
    }
    let others = [tip].into_iter().chain(sides.left_out()).map(CommitId::as_str);
    let commits: Vec<_> = [result.as_str()].into_iter().chain(others).collect();
    let Some(fork) = git.merge_base(&[], &commits).await? else {
        return Ok(false);
    };
    let differing = async |from: &str| {
        let names = git.differing_paths(from, result).await?;
        Ok::<_, RepositoryError>(BTreeSet::from_iter(names))
    };
    let changed = differing(&fork).await?;
    let unlike = differing(tip).await?;
    if changed.is_disjoint(&unlike) {
        return Ok(true);
    }
    // `git merge --squash` lists the commits in its message, also when a conflict had to be resolved.
    let named = format!("--grep=^commit {result}$");
    if !git.run(&["rev-list", "--max-count=1", &named, tip, "--not", &fork]).await?.is_empty() {
        return Ok(true);
    }
    let paths: Vec<_> = changed.iter().map(String::as_str).filter(|_| changed.len() <= MAX_PATHS).collect();
    let commits = async |tip: &str| {
        let list = ["--literal-pathspecs", "rev-list", "--no-merges", "--full-history", COMMITS, tip, "--not", &fork];
        git.run(&[&list[..], &["--"], &paths].concat()).await
    };
    let theirs = BTreeSet::from_iter(patches::ids(git, &commits(tip).await?, &paths).await?);
    if theirs.is_empty() {
        return Ok(false);
    }
    // The result may have been applied as one squashed change, or commit by commit.
    for ours in [format!("{result} {fork}"), commits(result).await?] {
        let ours = BTreeSet::from_iter(patches::ids(git, &ours, &paths).await?);
        if !ours.is_empty() && ours.is_subset(&theirs) {
            // A patch id ignores line numbers, so a match may be the same lines in another part of the file.
            for path in changed.intersection(&unlike).take(MAX_PATHS) {
                if remains::would_change(git, [tip, &fork, result], path).await? == Some(true) {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
    }
    Ok(false)
}
