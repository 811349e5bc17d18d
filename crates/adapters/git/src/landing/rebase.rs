//! Putting a line of commits on a base without a working tree. Each keeps its author and its message.

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use crate::commits::committer::{Committer, NewCommit};
use crate::commits::listing::{self, Original};
use crate::git::Git;
use crate::tree_merge;

/// One commit of the line.
pub struct Step {
    original: Original,
    /// The files that it has on the new base.
    pub tree: String,
}

/// Works out the steps that put the commits which `head` has and `left_out` lack on `tip`. Returns `None` if the
/// commits are not one line, or if one of them changes a file that `tip` has changed too.
pub async fn plan(
    git: Git<'_>,
    head: &CommitId,
    tip: &CommitId,
    left_out: &[CommitId],
) -> Result<Option<Vec<Step>>, RepositoryError> {
    let mut tree = git.tree(tip).await?;
    let mut steps = Vec::new();
    for original in listing::list(git, head, left_out).await? {
        let [parent] = &original.parents[..] else { return Ok(None) };
        let before = git.tree(parent).await?;
        let Some(merged) = tree_merge::merge(git, &before, &tree, &original.tree).await? else { return Ok(None) };
        tree = merged;
        steps.push(Step { original, tree: tree.clone() });
    }
    Ok(Some(steps))
}

/// Makes the commits, and returns the last.
///
/// A commit that is in its place already is kept, unless it is to be signed.
pub async fn apply(committer: &mut Committer<'_>, tip: &CommitId, steps: &[Step]) -> Result<CommitId, RepositoryError> {
    let mut top = tip.clone();
    for Step { original, tree } in steps {
        if original.parents.contains(&top) && !committer.is_to_sign() {
            top = original.id.clone();
            continue;
        }
        let parents = [&top];
        let new = NewCommit { tree, parents: &parents, message: &original.message, author: Some(&original.author) };
        let made = committer.commit(&new).await?;
        top = made;
    }
    Ok(top)
}
