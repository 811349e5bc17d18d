//! Making the commit that takes a landed change off the base.

use concierge_ports::outbound::landings::{LandedChange, Reversal, Sides};
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::{Base, branch_of};
use concierge_ports::why;

use super::combine::{self, Merged};
use crate::checks::trees::Trees;
use crate::commits::committer::{Committer, NewCommit};
use crate::commits::stand_in;
use crate::git::{Git, failed};
use crate::sandboxed::SandboxedCopy;
use crate::working_copy::layers;
use crate::{clones, history};

pub async fn revert(
    trees: &Trees,
    clone: SandboxedCopy<'_>,
    change: &LandedChange,
    message: &str,
) -> Result<Reversal, RepositoryError> {
    let git = Git::of(clone.site);
    let branch = branch_of(clone.site.ticket);
    let reversal = make(trees, &clone, change, message).await?;
    if let Reversal::Made { commit, .. } = &reversal {
        git.run(&["branch", "--force", "--no-track", &branch, commit]).await?;
    } else {
        // An attempt that was killed may have made the branch on an earlier base.
        git.ask(&["branch", "--delete", "--force", &branch]).await?;
    }
    Ok(reversal)
}

/// Puts the inverse of the change on top of the change itself, and squashes that onto the base.
async fn make(
    trees: &Trees,
    clone: &SandboxedCopy<'_>,
    LandedChange { bases, to, .. }: &LandedChange,
    message: &str,
) -> Result<Reversal, RepositoryError> {
    let site = clone.site;
    let git = Git::of(site);
    let Base { name, commit: tip } = site.checkout.base.as_ref().ok_or_else(|| failed(why::branch_has_no_commit()))?;
    let (start, _) = history::start(git, bases, to).await?;
    let inverse = stand_in::commit(git, &start.tree, to, "Invert the change").await?;
    // The repository may have pruned the earlier versions of large files, and a merge in the sandbox cannot fetch them.
    layers::all(git, &inverse, false, &clone.directory).await?;
    let sides = Sides {
        branch: name.clone(),
        tip: tip.clone(),
        result: inverse,
        landed: vec![to.clone()],
        dropped: Vec::new(),
    };
    let paths = git.differing_paths(&start.tree, to).await?;
    let Merged::Files(tree) = combine::merge(trees, clone, &sides, std::slice::from_ref(to), false).await? else {
        return Ok(Reversal::Conflict(paths));
    };
    if tree == git.tree(tip).await? {
        return Ok(Reversal::NothingLeft);
    }
    let message = format!("{}\n", message.trim_end());
    let new = NewCommit { tree: &tree, parents: &[tip], message: &message, author: None };
    let mut committer = Committer::open(site, name, &clone.directory).await?;
    let commit = committer.commit(&new).await?;
    let diffstat = clones::diffstat(site, &commit).await?;
    Ok(Reversal::Made { commit, diffstat, paths })
}
