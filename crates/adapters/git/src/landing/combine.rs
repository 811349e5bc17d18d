//! Making the commit that lands a result. A file that both sides have changed is merged in a check tree, in the
//! sandbox, since a worker's `.gitattributes` chooses the merge drivers and filters that run. The commit itself is made
//! outside the sandbox.

use concierge_ports::outbound::landings::{Combined, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::landing::LandAs;
use concierge_ports::records::ticket::Permission;
use concierge_ports::why;

use super::rebase::{self, Step};
use crate::checks::trees::{self, Trees};
use crate::commits::committer::{Committer, NewCommit};
use crate::git::{Git, failed, is_commit_name};
use crate::sandboxed::SandboxedCopy;
use crate::{forks, tree_merge};

/// How many of a squashed result's commits its message lists.
const LISTED: usize = 50;

pub enum Merged {
    /// The tree that is the outcome of the merge.
    Files(String),
    /// The result's commits, each with the files that it has on top of the base.
    Rebased(Vec<Step>),
    Conflict(Vec<String>),
}

/// Lists the commits whose changes are not the result's own.
pub fn bases(sides: &Sides) -> Vec<CommitId> {
    [&sides.tip].into_iter().chain(sides.left_out()).cloned().collect()
}

pub async fn combine(
    trees: &Trees,
    clone: SandboxedCopy<'_>,
    sides: &Sides,
    ticket: &str,
    title: &str,
) -> Result<Combined, RepositoryError> {
    let site = clone.site;
    let Sides { branch, tip, result, .. } = sides;
    if ![tip, result].into_iter().chain(sides.left_out()).all(|commit| is_commit_name(commit)) {
        return Err(failed(why::branch_has_no_commit()));
    }
    let git = Git::of(site);
    let keeps_commits = site.checkout.keeps_commits;
    let may_merge = may_merge(git, sides).await?;
    let land_as = match site.project.land_as {
        _ if site.checkout.pull_request.is_some() => None,
        LandAs::Merge if may_merge => Some(LandAs::Merge),
        LandAs::Merge | LandAs::Squash if !keeps_commits => Some(LandAs::Squash),
        _ => Some(LandAs::Rebase),
    };
    let rebases = land_as == Some(LandAs::Rebase);
    let forks = forks::all(git, result, &bases(sides)).await?;
    let base_files = git.tree(tip).await?;
    let merged = merge(trees, &clone, sides, &forks, rebases).await?;
    let files = match &merged {
        Merged::Conflict(files) => return Ok(Combined::Conflict(files.clone())),
        Merged::Files(tree) => tree,
        Merged::Rebased(steps) => steps.last().map_or(&base_files, |step| &step.tree),
    };
    if *files == base_files {
        return Ok(Combined::NothingNew);
    }
    let merges = land_as == Some(LandAs::Merge) || keeps_commits && may_merge;
    let mut committer = Committer::open(site, branch, &clone.directory).await?;
    let (parents, message) = match (&merged, land_as) {
        (Merged::Rebased(steps), _) => return rebase::apply(&mut committer, tip, steps).await.map(Combined::Commit),
        (_, None) if has_base(sides, &forks) => return Ok(Combined::Commit(result.clone())),
        (_, None) => (vec![result, tip], format!("Merge {branch} into {}", site.checkout.branch)),
        (_, Some(_)) if merges => (vec![tip, result], format!("Merge {}\n\n{title}", site.checkout.branch)),
        (_, Some(_)) => (vec![tip], squashed_message(git, sides, title).await?),
    };
    let message = format!("{}\n\nTicket: {ticket}\n", message.trim_end());
    let new = NewCommit { tree: files, parents: &parents, message: &message, author: None };
    committer.commit(&new).await.map(Combined::Commit)
}

/// Whether the base has all of the left-out commits. A merge commit would add the others to its history.
async fn may_merge(git: Git<'_>, sides: &Sides) -> Result<bool, RepositoryError> {
    for commit in sides.left_out() {
        if !git.contains(&sides.tip, commit).await? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether the result is on top of the base already.
fn has_base(sides: &Sides, forks: &[CommitId]) -> bool {
    sides.dropped.is_empty() && forks.contains(&sides.tip)
}

/// Works out the files that the base has with the result. `forks` are the commits at which the result's own change
/// begins.
pub async fn merge(
    trees: &Trees,
    clone: &SandboxedCopy<'_>,
    sides: &Sides,
    forks: &[CommitId],
    rebases: bool,
) -> Result<Merged, RepositoryError> {
    let git = Git::of(clone.site);
    let Sides { tip, result, .. } = sides;
    let merged = match forks {
        _ if rebases => rebase::plan(git, result, tip, &bases(sides)).await?.map(Merged::Rebased),
        _ if has_base(sides, forks) => Some(Merged::Files(git.tree(result).await?)),
        [fork] => {
            let fork = git.tree(fork).await?;
            let ours = git.tree(tip).await?;
            let theirs = git.tree(result).await?;
            tree_merge::merge(git, &fork, &ours, &theirs).await?.map(Merged::Files)
        }
        _ => None,
    };
    match merged {
        Some(merged) => Ok(merged),
        None => in_check_tree(trees, clone, git, sides, rebases).await,
    }
}

async fn in_check_tree(
    trees: &Trees,
    clone: &SandboxedCopy<'_>,
    git: Git<'_>,
    sides @ Sides { tip, result, .. }: &Sides,
    rebases: bool,
) -> Result<Merged, RepositoryError> {
    let site = CloneSite { permission: clone.site.permission.max(Permission::WorkspaceWrite), ..clone.site };
    let guard = trees.acquire(&clone.directory.with_file_name(""), site).await;
    let tree = SandboxedCopy { directory: guard.directory(site), site, ..*clone };
    trees::reset(&tree, tip, true).await?;
    let left_out: String = sides.left_out().map(|commit| format!(" -p {commit}")).collect();
    let variables = format!("tip={tip} result={result} left_out='{left_out}' rebases={rebases}\n");
    let stdout = tree.script(&(variables + include_str!("../scripts/combine.sh"))).await?;
    // The merge has not interrupted any `setup`, so the check that follows may keep the tree's build outputs.
    trees::mark_intact(&tree)?;
    let mut lines = stdout.lines();
    let outcome = lines.next();
    if outcome == Some("conflict") {
        return Ok(Merged::Conflict(lines.map(Into::into).collect()));
    }
    let head = tree.export(git, tip).await?;
    if outcome == Some("rebased")
        && let Some(steps) = rebase::plan(git, &head, tip, std::slice::from_ref(tip)).await?
    {
        return Ok(Merged::Rebased(steps));
    }
    git.tree(&head).await.map(Merged::Files)
}

/// Returns the message of a squashed result. A single commit keeps its own message, which follows the repository's
/// conventions better than a Ticket's title does.
async fn squashed_message(git: Git<'_>, sides: &Sides, title: &str) -> Result<String, RepositoryError> {
    let list =
        ["rev-list", "--no-merges", "--reverse", "--no-commit-header", "--format=%B%x00", &sides.result, "--not"];
    let others = [&sides.tip].into_iter().chain(sides.left_out()).map(CommitId::as_str);
    let listed = git.run(&Vec::from_iter(list.into_iter().chain(others))).await?;
    let messages: Vec<_> = listed.split('\0').map(str::trim).filter(|message| !message.is_empty()).collect();
    if let [only] = messages[..] {
        return Ok(only.into());
    }
    let subjects = messages.iter().take(LISTED).filter_map(|message| message.lines().next());
    Ok(format!("{title}\n\n{}", subjects.map(|subject| format!("* {subject}\n")).collect::<String>()))
}
