//! Making the commit that lands a result. Files are merged in a check tree, in the sandbox, since a worker's
//! `.gitattributes` chooses the merge drivers and filters that run. The commit itself is made outside the sandbox.

use concierge_ports::outbound::landings::{Combined, Sides};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::landing::LandAs;
use concierge_ports::records::ticket::Permission;
use concierge_ports::why;

use crate::checks::trees::{self, Trees};
use crate::git::{Git, failed, is_commit_name, require_success, stdout_text};
use crate::sandboxed::SandboxedCopy;
use crate::working_copy::settings::DEFAULTS;

/// How many of a squashed result's commits its message lists.
const LISTED: usize = 50;

enum Merged {
    /// A commit whose tree is the outcome of the merge. Its history is not used.
    Files(CommitId),
    /// The result's commits, on top of the base.
    Rebased(CommitId),
    Conflict(Vec<String>),
}

pub async fn combine(
    trees: &Trees,
    clone: SandboxedCopy<'_>,
    sides: &Sides,
    ticket: &str,
    title: &str,
) -> Result<Combined, RepositoryError> {
    let site = clone.site;
    let Sides { branch, tip, result, dropped, .. } = sides;
    if ![tip, result].into_iter().chain(sides.left_out()).all(|commit| is_commit_name(commit)) {
        return Err(failed(why::branch_has_no_commit()));
    }
    let git = Git::of(site);
    let mut land_as = site.checkout.pull_request.is_none().then_some(site.project.land_as);
    // A merge commit would add the left-out commits to the base's history, so the result is squashed if the base lacks
    // any of them.
    for commit in sides.left_out() {
        if land_as == Some(LandAs::Merge) && !git.contains(tip, commit).await? {
            land_as = Some(LandAs::Squash);
        }
    }
    let rebases = land_as == Some(LandAs::Rebase);
    let has_base = dropped.is_empty() && git.contains(result, tip).await?;
    let merged = match (has_base, rebases) {
        (true, false) => Merged::Files(result.clone()),
        (true, true) if git.run(&["rev-list", "--merges", result, "--not", tip]).await?.is_empty() => {
            Merged::Rebased(result.clone())
        }
        _ => in_check_tree(trees, clone, git, sides, rebases).await?,
    };
    let files = match &merged {
        Merged::Conflict(files) => return Ok(Combined::Conflict(files.clone())),
        Merged::Files(commit) | Merged::Rebased(commit) => format!("{commit}^{{tree}}"),
    };
    if git.run(&["rev-parse", &files]).await? == git.run(&["rev-parse", &format!("{tip}^{{tree}}")]).await? {
        return Ok(Combined::NothingNew);
    }
    let (parents, message) = match (merged, land_as) {
        (Merged::Rebased(commit), _) if git.contains(&commit, tip).await? => return Ok(Combined::Commit(commit)),
        (_, None) if has_base => return Ok(Combined::Commit(result.clone())),
        (_, None) => (vec![result, tip], format!("Merge {branch} into {}", site.checkout.branch)),
        (_, Some(LandAs::Merge)) => (vec![tip, result], format!("Merge {}\n\n{title}", site.checkout.branch)),
        (_, Some(LandAs::Squash | LandAs::Rebase)) => (vec![tip], squashed_message(git, sides, title).await?),
    };
    commit(git, &files, &parents, &message, ticket).await.map(Combined::Commit)
}

async fn in_check_tree(
    trees: &Trees,
    clone: SandboxedCopy<'_>,
    git: Git<'_>,
    sides @ Sides { tip, result, .. }: &Sides,
    rebases: bool,
) -> Result<Merged, RepositoryError> {
    let site = CloneSite { permission: clone.site.permission.max(Permission::WorkspaceWrite), ..clone.site };
    let guard = trees.acquire(&clone.directory.with_file_name(""), site).await;
    let tree = SandboxedCopy { directory: guard.directory(site), site, ..clone };
    trees::reset(&tree, tip, true).await?;
    let left_out: String = sides.left_out().map(|commit| format!(" -p {commit}")).collect();
    let variables = format!("tip={tip} result={result} left_out='{left_out}' rebases={rebases}\n");
    let stdout = tree.script(&(variables + include_str!("../scripts/combine.sh"))).await?;
    // The merge has not interrupted any `setup`, so the check that follows may keep the tree's build outputs.
    trees::mark_intact(&tree)?;
    let mut lines = stdout.lines();
    Ok(match lines.next() {
        Some("conflict") => Merged::Conflict(lines.map(Into::into).collect()),
        Some("rebased") => Merged::Rebased(tree.export(git, tip).await?),
        _ => Merged::Files(tree.export(git, tip).await?),
    })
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

async fn commit(
    git: Git<'_>,
    files: &str,
    parents: &[&CommitId],
    message: &str,
    ticket: &str,
) -> Result<CommitId, RepositoryError> {
    let mut args = Vec::new();
    for (key, value) in DEFAULTS {
        if git.stdout_if_ok(&["config", key]).await?.is_none() {
            args.extend(["-c".into(), format!("{key}={value}")]);
        }
    }
    args.extend(["commit-tree".into(), "--no-gpg-sign".into(), files.to_owned()]);
    args.extend(parents.iter().flat_map(|parent| ["-p".into(), parent.to_string()]));
    let message = format!("{}\n\nTicket: {ticket}\n", message.trim_end());
    let output = git.execute(&mut git.command(&args).await?, message.as_bytes()).await?;
    let made = stdout_text(&output);
    require_success(output).map(|_| CommitId(made))
}
