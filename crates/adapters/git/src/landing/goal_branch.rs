//! A goal's branch, and the ref that notes on which commit of the base its steps lie.

use concierge_ports::outbound::landings::GoalTip;
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::CommitId;
use concierge_ports::why;

use super::{advance, local_ref};
use crate::base::{self, GOAL_BASES};
use crate::git::{Git, error_message, failed, unusable};

pub async fn tip(site: CloneSite<'_>, branch: &str) -> Result<Option<GoalTip>, RepositoryError> {
    let git = Git::of(site);
    let Some(commit) = git.commit(&local_ref(branch)).await? else { return Ok(None) };
    let base = match git.commit(&format!("{GOAL_BASES}{branch}")).await? {
        // The operator may have deleted the ref, or have restored only the branch.
        None => git.merge_base(&[], &[commit.as_str(), base::commit(site)]).await?.map(CommitId),
        noted => noted,
    };
    let base = base.ok_or_else(|| unusable(why::goal_branch_gone(branch)))?;
    Ok(Some(GoalTip { commit, base }))
}

pub async fn move_to(
    git: Git<'_>,
    branch: &str,
    from: Option<&GoalTip>,
    GoalTip { commit, base }: &GoalTip,
) -> Result<bool, RepositoryError> {
    let reference = local_ref(branch);
    if advance::working_tree(git, &reference).await?.is_some() {
        return Ok(false);
    }
    let from = from.map(|tip| &tip.commit);
    let change = match from {
        Some(from) => format!("update {reference} {commit} {from}"),
        None => format!("create {reference} {commit}"),
    };
    let transaction = format!("start\nupdate {GOAL_BASES}{branch} {base}\n{change}\ncommit\n");
    // The reflog shows which of the branch's former commits a step has pulled. A bare repository keeps none unasked.
    let update = ["update-ref", "--create-reflog", "-m", "concierge goal", "--stdin"];
    let output = advance::run_detached(git, &update, transaction.as_bytes()).await?;
    if !output.status.success() && git.commit(&reference).await?.as_ref() == from {
        return Err(failed(error_message(&output)));
    }
    Ok(output.status.success())
}
