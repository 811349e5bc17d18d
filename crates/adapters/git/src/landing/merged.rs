//! Finding out whether somebody has merged a result into its base by hand. Only git's plumbing runs, so no merge driver
//! or filter does.

use std::collections::BTreeSet;
use std::fs;

use concierge_ports::outbound::landings::Sides;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use crate::git::{Git, failed, require_success};

/// How many of the base's commits are compared.
const COMMITS: &str = "--max-count=500";
/// The most paths that are passed to git. With more, the command line would be too long, so whole commits are compared.
const MAX_PATHS: usize = 200;
/// Prints patches with one line of context. Git merges no changes to adjacent lines, so that line is the same before
/// and after a merge.
const PATCHES: [&str; 8] =
    ["--literal-pathspecs", "diff-tree", "--stdin", "-r", "--patch", "--unified=1", "--full-index", "--no-renames"];

pub async fn is_merged(git: Git<'_>, sides @ Sides { tip, result, .. }: &Sides) -> Result<bool, RepositoryError> {
    if git.contains(tip, result).await? {
        return Ok(true);
    }
    let others = [tip].into_iter().chain(sides.left_out()).map(CommitId::as_str);
    let Some(fork) = git.stdout_if_ok(&Vec::from_iter(["merge-base", result].into_iter().chain(others))).await? else {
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
    let theirs = patch_ids(git, &commits(tip).await?, &paths).await?;
    if theirs.is_empty() {
        return Ok(false);
    }
    // The result may have been applied as one squashed change, or commit by commit.
    for ours in [format!("{result} {fork}"), commits(result).await?] {
        let ours = patch_ids(git, &ours, &paths).await?;
        if !ours.is_empty() && ours.is_subset(&theirs) {
            // A patch id ignores line numbers, so a match may be the same lines in another part of the file.
            for path in changed.intersection(&unlike).take(MAX_PATHS) {
                if would_change(git, [tip, &fork, result], path).await? {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether merging the result would succeed in that file and change it. `commits` are the base, the fork point and the
/// result.
async fn would_change(git: Git<'_>, commits: [&str; 3], path: &str) -> Result<bool, RepositoryError> {
    let folder = tempfile::tempdir().map_err(failed)?;
    let files = ["base", "fork", "result"].map(|name| folder.path().join(name));
    for (commit, file) in commits.into_iter().zip(&files) {
        let content = git.output(&["cat-file", "blob", &format!("{commit}:{path}")]).await?;
        if !content.status.success() {
            return Ok(false);
        }
        fs::write(file, content.stdout).map_err(failed)?;
    }
    let merged = git.execute(git.command(&["merge-file", "--stdout"]).await?.args(&files), &[]).await?;
    Ok(merged.status.success() && merged.stdout != fs::read(&files[0]).map_err(failed)?)
}

/// Returns the patch ids of commits. Each line names a commit, followed by the commit to compare it with if that is not
/// its parent.
async fn patch_ids(git: Git<'_>, lines: &str, paths: &[&str]) -> Result<BTreeSet<String>, RepositoryError> {
    let patches = git.run_with_lines(&[&PATCHES[..], &["--"], paths].concat(), &Vec::from_iter(lines.lines())).await?;
    let ids = require_success(git.execute(&mut git.command(&["patch-id", "--stable"]).await?, &patches).await?)?;
    Ok(String::from_utf8_lossy(&ids).lines().filter_map(|line| line.split(' ').next()).map(Into::into).collect())
}
