//! The branches and other refs that landed work has left in the project's repository.

use concierge_ports::outbound::clones::{LandedWork, OurRef};
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::{Project, branch_of, unchecked_of};
use concierge_ports::records::ids::CommitId;
use concierge_ports::why::{self, Why};

use crate::base::GOAL_BASES;
use crate::git::{Git, error_message, failed};
use crate::history;
use crate::landing::advance;

const BRANCHES: &str = "refs/heads/";
/// A Ticket's id follows this, in the ref that keeps a commit for a revert.
const KEPT: &str = "refs/concierge/landed/";

pub async fn collect(
    git: Git<'_>,
    project: &Project,
    work: &LandedWork,
    remove: bool,
) -> Result<Vec<OurRef>, RepositoryError> {
    let mut refs = existing(git, &names(project, work)).await?;
    if refs.is_empty() {
        return Ok(Vec::new());
    }
    let mut landed = history::present(git, &work.commits).await?;
    if remove && let Some(commit) = work.kept.as_ref().filter(|commit| landed.contains(commit)) {
        git.run(&["update-ref", &format!("{KEPT}{}", work.ticket), commit.as_str()]).await?;
    }
    let goal_base = refs.pop_if(|(name, _)| name.starts_with(GOAL_BASES));
    // A goal's branch that has no step is at its base.
    landed.extend(goal_base.iter().map(|(_, commit)| commit.clone()));
    let mut found = Vec::new();
    for (name, tip) in refs {
        let spared = reason_to_spare(git, &name, &tip, &landed).await?;
        if remove && spared.is_none() {
            delete(git, &name, &tip).await?;
        }
        found.push(OurRef { name, spared });
    }
    let goal_ref = work.goal_branch.as_ref().map(|branch| format!("{BRANCHES}{branch}"));
    let is_goal_spared = found.iter().any(|it| it.spared.is_some() && Some(&it.name) == goal_ref.as_ref());
    if let Some((name, tip)) = goal_base.filter(|_| !is_goal_spared) {
        if remove {
            delete(git, &name, &tip).await?;
        }
        found.push(OurRef { name, spared: None });
    }
    Ok(found)
}

/// The full names of all refs that the work may have. That of a goal's base comes last.
fn names(project: &Project, work: &LandedWork) -> Vec<String> {
    let pushed = project.branch_of(&work.ticket);
    let mut names = vec![
        format!("{BRANCHES}{}", branch_of(&work.ticket)),
        format!("{BRANCHES}{pushed}"),
        format!("refs/concierge/origin/{pushed}"),
        format!("refs/{}", unchecked_of(&work.ticket)),
    ];
    names.dedup();
    if let Some(branch) = &work.goal_branch {
        names.extend([BRANCHES, GOAL_BASES].map(|kind| format!("{kind}{branch}")));
    }
    names
}

/// Returns those of the refs that exist, in the same order, each with its commit.
async fn existing(git: Git<'_>, names: &[String]) -> Result<Vec<(String, CommitId)>, RepositoryError> {
    let mut args = vec!["for-each-ref", "--format=%(refname) %(objectname)"];
    args.extend(names.iter().map(String::as_str));
    let listed = git.run(&args).await?;
    let with_tip = |name: &String| {
        let tip = listed.lines().find_map(|line| line.strip_prefix(name.as_str())?.strip_prefix(' '))?;
        Some((name.clone(), CommitId::from(tip)))
    };
    Ok(names.iter().filter_map(with_tip).collect())
}

async fn reason_to_spare(
    git: Git<'_>,
    name: &str,
    tip: &CommitId,
    landed: &[CommitId],
) -> Result<Option<Why>, RepositoryError> {
    if advance::working_tree(git, name).await?.is_some() {
        return Ok(Some(why::spared_checked_out()));
    }
    for commit in landed {
        if commit == tip || git.contains(commit, tip).await? {
            return Ok(None);
        }
    }
    Ok(Some(why::spared_unlanded_commits()))
}

/// Git runs detached, because a kill would otherwise leave the operator's `packed-refs` locked.
async fn delete(git: Git<'_>, name: &str, tip: &CommitId) -> Result<(), RepositoryError> {
    let args = match name.strip_prefix(BRANCHES) {
        // Unlike `update-ref`, `git branch` refuses a branch that is being rebased or bisected.
        Some(branch) => ["branch", "-D", "--", branch],
        None => ["update-ref", "-d", name, tip.as_str()],
    };
    let output = advance::run_detached(git, &args, &[]).await?;
    // The engine and `concierge gc` may delete the same ref at the same moment.
    if git.commit(name).await?.is_none() { Ok(()) } else { Err(failed(error_message(&output))) }
}
