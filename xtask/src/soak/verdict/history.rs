//! Each `main` has a commit for each change that should land, and no other. Its reflog shows which came together.

use anyhow::{Result, ensure};

use super::tickets::Outcome;
use crate::soak::jobs::Kind;
use crate::soak::script::file_of;
use crate::soak::world::{AUTO, MANUAL, World};

/// What each commit changes, as `git log --name-status` prints it.
type Commits = Vec<String>;

fn adds(ticket: &str) -> String {
    format!("A\t{}", file_of(ticket))
}

fn expected(Outcome { job, id, later }: &Outcome) -> Commits {
    match job.kind {
        // The rejected file of a revision's first Ticket is in no commit.
        Kind::Goal | Kind::Revision => later.iter().map(|ticket| adds(ticket)).collect(),
        Kind::Revert => vec![adds(id), format!("D\t{}", file_of(id))],
        _ => vec![adds(id)],
    }
}

/// The commits that each move of `main` has brought.
fn moves(world: &World, project: &str) -> Result<Vec<Commits>> {
    let reflog = world.git(project, &["reflog", "--format=%H", "main"])?;
    let brought = |(to, from): (&str, &str)| {
        world.git(project, &["merge-base", "--is-ancestor", from, to])?;
        let log = world.git(project, &["log", "--format=%x00", "--name-status", "--no-renames", to, "--not", from])?;
        Ok(log.split('\0').skip(1).map(|commit| commit.trim().to_owned()).collect())
    };
    reflog.lines().zip(reflog.lines().skip(1)).map(brought).collect()
}

pub fn check(world: &World, outcomes: &[Outcome]) -> Result<String> {
    let mut all_moves = Vec::new();
    for project in [AUTO, MANUAL] {
        let moves = moves(world, project)?;
        let mut commits = moves.concat();
        for due in outcomes.iter().filter(|outcome| outcome.job.kind.project() == Some(project)).flat_map(expected) {
            let found = commits.extract_if(.., |commit| *commit == due).count();
            ensure!(found == 1, "{project} has {found} commits with {due:?}");
        }
        ensure!(commits.is_empty(), "{project} has commits that should not have landed: {commits:?}");
        ensure!(world.git(project, &["status", "--porcelain"])?.is_empty(), "the tree of {project} is not clean");
        let left = world.git(project, &["for-each-ref", "refs/heads/concierge", "refs/concierge/goal-bases"])?;
        ensure!(left.is_empty(), "{project} still has our refs:\n{left}");
        all_moves.extend(moves);
    }

    let of = |kind| outcomes.iter().filter(move |outcome| outcome.job.kind == kind);
    for goal in of(Kind::Goal) {
        let is_whole = |commits: &Commits| expected(goal).iter().all(|step| commits.contains(step));
        ensure!(all_moves.iter().any(is_whole), "the goal {} has not landed as one", goal.id);
    }
    let results_in = |commits: &Commits| of(Kind::Batch).filter(|result| commits.contains(&adds(result.id))).count();
    let batches = Vec::from_iter(all_moves.iter().map(results_in).filter(|results| *results > 1));
    let [goals, revisions, reverts, together] =
        [Kind::Goal, Kind::Revision, Kind::Revert, Kind::Batch].map(|kind| of(kind).count());
    ensure!(together == 0 || !batches.is_empty(), "no results have landed in a batch");
    Ok(format!(
        "Landed: {} commits, with {goals} goals as one, {revisions} revisions without the rejected work, {reverts} \
         reverts, and {} batches that held {} of the {together} results that were landed together.",
        all_moves.concat().len(),
        batches.len(),
        batches.iter().sum::<usize>()
    ))
}
