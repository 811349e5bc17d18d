//! Moving one of the operator's branches forward, and never any other way.

use std::path::Path;
use std::process::Output;

use concierge_ports::outbound::landings::Advance;
use concierge_ports::outbound::repositories::RepositoryError;

use crate::git::{FETCH, Git, complaint, failed};

/// The flags overrule settings with which git would stash, squash or overwrite. An ignored file may be unsaved work too.
const MERGE: [&str; 8] =
    ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-squash", "--no-overwrite-ignore", "--no-stat", "--"];

pub async fn advance(git: Git<'_>, branch: &str, from: &str, to: &str) -> Result<Advance, RepositoryError> {
    let listed = git.run(&["worktree", "list", "--porcelain"]).await?;
    let has_it = |entry: &&str| entry.lines().any(|line| line.strip_prefix("branch ") == Some(branch));
    let working_tree =
        listed.split("\n\n").find(has_it).and_then(|entry| entry.lines().next()?.strip_prefix("worktree "));
    // Git cannot name the working tree of a repository whose git directory lies elsewhere.
    let is_here = git.ask(&["symbolic-ref", "--quiet", "HEAD"]).await?.as_deref() == Some(branch);
    let working_tree = working_tree.map(|listed| if is_here { git.directory } else { Path::new(listed) });
    if git.commit(to).await?.is_none() || git.commit(branch).await?.as_deref() != Some(from) {
        return Ok(Advance::Stale);
    }
    if working_tree.is_some()
        && let Some(script) = changed_filter(git, from, to).await?
    {
        return Ok(Advance::Refused(format!(
            "It changes {script}, which one of your git filters would run outside the sandbox. Read that, and merge it \
             by hand."
        )));
    }
    let output = match working_tree {
        Some(directory) => to_the_end(Git { directory, ..git }, &[&MERGE[..], &[to]].concat()).await?,
        // Unlike `update-ref`, this refuses a branch that is being rebased or bisected.
        None => to_the_end(git, &[&FETCH[..], &[".", &format!("{to}:{branch}")]].concat()).await?,
    };
    let now = git.commit(branch).await?.unwrap_or_default();
    if git.contains(&now, to).await? {
        return Ok(Advance::Done);
    }
    let (said, name) = (complaint(&output), branch.trim_start_matches("refs/heads/"));
    match working_tree {
        _ if now != from => Ok(Advance::Stale),
        // An editor's git takes the lock for a moment.
        _ if said.contains(".lock") => Err(failed(said)),
        Some(directory) => Ok(Advance::Refused(format!(
            "{name} is checked out in {}, and cannot be updated without touching your work there; {said}",
            directory.display()
        ))),
        None => Ok(Advance::Refused(format!("{name} cannot be moved; {said}"))),
    }
}

/// A file that differs between the commits, and that the command of a filter names.
async fn changed_filter(git: Git<'_>, from: &str, to: &str) -> Result<Option<String>, RepositoryError> {
    let commands =
        git.ask(&["config", "--get-regexp", r"^filter\..*\.(smudge|clean|process)$"]).await?.unwrap_or_default();
    let words: Vec<_> = commands.split(|letter: char| letter.is_whitespace() || "\"';&|<=".contains(letter)).collect();
    // A bare word, such as the `clean` of Git LFS, is no path.
    let is_named = |path: &String| {
        words.iter().any(|word| word == path && word.contains(['/', '.']) || word.ends_with(&format!("/{path}")))
    };
    let changed = git.records(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]).await?;
    Ok(changed.into_iter().find(is_named))
}

/// Git goes on even if we are killed, since half an update would leave the operator with a lock and mixed files.
async fn to_the_end(git: Git<'_>, args: &[&str]) -> Result<Output, RepositoryError> {
    let mut command = git.command(args);
    command.kill_on_drop(false).env("GIT_REFLOG_ACTION", "concierge land");
    #[cfg(unix)]
    command.process_group(0);
    git.finish(&mut command, &[]).await
}
