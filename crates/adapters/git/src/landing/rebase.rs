//! Putting a line of commits on a base without a working tree. Each keeps its author and its message.

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use crate::commits::committer::{Author, Committer, NewCommit};
use crate::git::Git;
use crate::tree_merge;

const LIST: [&str; 7] = [
    "rev-list",
    "--reverse",
    "--topo-order",
    "--no-commit-header",
    "--encoding=UTF-8",
    "--date=raw",
    "--format=%H%x00%P%x00%T%x00%an%x00%ae%x00%ad%x00%B%x00",
];

/// One commit of the line.
pub struct Step {
    original: CommitId,
    original_parent: CommitId,
    author: Author,
    message: String,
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
    let mut args = [&LIST[..], &[head.as_str(), "--not"]].concat();
    args.extend(left_out.iter().map(CommitId::as_str));
    let records = git.records(&args).await?;
    let mut tree = git.tree(tip).await?;
    let mut steps = Vec::new();
    for [id, parent, files, name, email, date, message] in records.as_chunks::<7>().0 {
        if parent.split_whitespace().count() != 1 {
            return Ok(None);
        }
        let before = git.tree(parent).await?;
        let Some(merged) = tree_merge::merge(git, &before, &tree, files).await? else { return Ok(None) };
        tree = merged;
        steps.push(Step {
            original: id.trim().into(),
            original_parent: parent.as_str().into(),
            author: Author { name: name.clone(), email: email.clone(), date: format!("@{date}") },
            message: message.clone(),
            tree: tree.clone(),
        });
    }
    Ok(Some(steps))
}

/// Makes the commits, and returns the last.
///
/// A commit that is in its place already is kept, unless it is to be signed.
pub async fn apply(committer: &mut Committer<'_>, tip: &CommitId, steps: &[Step]) -> Result<CommitId, RepositoryError> {
    let mut top = tip.clone();
    for step in steps {
        if step.original_parent == top && !committer.is_to_sign() {
            top = step.original.clone();
            continue;
        }
        let parents = [&top];
        let new = NewCommit { tree: &step.tree, parents: &parents, message: &step.message, author: Some(&step.author) };
        let made = committer.commit(&new).await?;
        top = made;
    }
    Ok(top)
}
