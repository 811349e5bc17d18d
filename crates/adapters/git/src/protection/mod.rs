//! Protected files: those that `setup` and `check` run, and those that match `protect`.
//!
//! Protected files are looked up in the base, so that a change cannot unprotect a script by no longer running it.

mod entries;
mod rules;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Project;

use self::walk::{Kind, Protected, Tree};
use crate::git::{Git, require_success};

/// How many scripts and manifests are read to find out what they run.
const MAX_FILES: usize = 1_000;
const FILE_BYTES: u64 = 1_000_000;

/// Lists the protected files in which `commit` differs from `base`.
pub async fn changed(
    git: Git<'_>,
    project: &Project,
    base: &str,
    commit: &str,
) -> Result<Vec<String>, RepositoryError> {
    if project.protect.is_empty() && project.setup.is_none() && project.check.is_none() {
        return Ok(Vec::new());
    }
    let (protected, tree) = find_protected(git, project, base).await?;
    let mut found = BTreeSet::new();
    for path in differing(git, base, commit, exemptions(project)).await? {
        // Replacing a folder with a link or a submodule changes every path below it.
        let mut run_files =
            protected.files.iter().chain(protected.entries.keys().filter(|manifest| **manifest != path));
        let mut is_protected = run_files.any(|file| Path::new(file).starts_with(&path));
        if let Some(wanted) = protected.entries.get(&path).filter(|_| !is_protected) {
            let before = tree.texts.get(&path).cloned().flatten();
            let after = text(git, commit, &path).await?;
            let is_gone = after.is_none()
                && git.records(&["--literal-pathspecs", "ls-tree", "-z", commit, "--", &path]).await?.is_empty();
            is_protected = match before.as_deref() {
                Some(before) if is_gone => !entries::names(&path, wanted, before).is_empty(),
                before => entries::differ(&path, wanted, before, after.as_deref()),
            };
        }
        found.extend(is_protected.then_some(path));
    }
    if globs(project).next().is_some() {
        let pathspecs = globs(project).map(|glob| format!(":(glob){glob}")).chain(exemptions(project));
        found.extend(differing(git, base, commit, pathspecs).await?);
    }
    Ok(found.into_iter().collect())
}

/// Lists the files that `setup` and `check` run in that commit, for the operator to read. A manifest is listed with its
/// protected entries.
pub async fn listed(git: Git<'_>, project: &Project, commit: &str) -> Result<Vec<String>, RepositoryError> {
    let (protected, tree) = find_protected(git, project, commit).await?;
    let counted = BTreeSet::from_iter(differing(git, &empty_tree(git).await?, commit, exemptions(project)).await?);
    let manifests =
        protected.entries.iter().filter(|(path, _)| counted.contains(*path) && !protected.files.contains(*path));
    let manifests = manifests.filter_map(|(path, wanted)| {
        let names = entries::names(path, wanted, tree.texts.get(path)?.as_deref()?);
        (!names.is_empty()).then(|| format!("{path} ({})", names.join(", ")))
    });
    Ok(protected.files.intersection(&counted).cloned().chain(manifests).collect())
}

/// The globs of `protect` that match no file of the commit.
pub async fn unmatched(git: Git<'_>, project: &Project, commit: &str) -> Result<Vec<String>, RepositoryError> {
    let mut unmatched = Vec::new();
    for glob in &project.protect {
        let pathspec = format!(":(glob){}", glob.strip_prefix('!').unwrap_or(glob));
        if differing(git, &empty_tree(git).await?, commit, [pathspec]).await?.is_empty() {
            unmatched.push(glob.clone());
        }
    }
    Ok(unmatched)
}

fn globs(project: &Project) -> impl Iterator<Item = &String> {
    project.protect.iter().filter(|glob| !glob.starts_with('!'))
}

fn exemptions(project: &Project) -> impl Iterator<Item = String> {
    project.protect.iter().filter_map(|glob| Some(format!(":(exclude,glob){}", glob.strip_prefix('!')?)))
}

/// Returns the id of the empty tree, which depends on the repository's hash algorithm.
async fn empty_tree(git: Git<'_>) -> Result<String, RepositoryError> {
    git.run(&["hash-object", "-t", "tree", "--stdin"]).await
}

async fn differing(
    git: Git<'_>,
    from: &str,
    to: &str,
    pathspecs: impl IntoIterator<Item = String>,
) -> Result<Vec<String>, RepositoryError> {
    let diff = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", from, to, "--"];
    git.records(&Vec::from_iter(diff.map(String::from).into_iter().chain(pathspecs))).await
}

/// Finds the files that `setup` and `check` run. The walk itself does no IO: it names the files whose text it needs,
/// and is repeated once those are read.
async fn find_protected(git: Git<'_>, project: &Project, commit: &str) -> Result<(Protected, Tree), RepositoryError> {
    let listed = git.records(&["ls-tree", "-r", "-z", commit]).await?;
    let files = listed.iter().filter_map(|record| {
        let (facts, path) = record.split_once('\t')?;
        let kind = match facts.split(' ').next()? {
            "100755" => Kind::Executable,
            "120000" => Kind::Link,
            "160000" => return None,
            _ => Kind::Plain,
        };
        Some((path.to_owned(), kind))
    });
    let mut tree = Tree { files: files.collect(), texts: BTreeMap::new() };
    loop {
        let (protected, unread) = walk::from(&tree, project.setup.iter().chain(&project.check).map(String::as_str));
        if unread.is_empty() {
            return Ok((protected, tree));
        }
        for path in unread {
            let text = if tree.texts.len() < MAX_FILES { text(git, commit, &path).await? } else { None };
            tree.texts.insert(path, text);
        }
    }
}

/// Reads a file of the commit. Returns `None` if there is no such file, or it is too large to be a script.
async fn text(git: Git<'_>, commit: &str, path: &str) -> Result<Option<String>, RepositoryError> {
    let listed = git.records(&["--literal-pathspecs", "ls-tree", "-z", "--long", commit, "--", path]).await?;
    match listed.first().map(|record| record.split_whitespace().collect::<Vec<_>>()).as_deref() {
        Some([_, "blob", object, bytes, ..]) if bytes.parse().is_ok_and(|bytes: u64| bytes <= FILE_BYTES) => {
            let content = require_success(git.output(&["cat-file", "blob", object]).await?)?;
            Ok(Some(String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').to_owned()))
        }
        _ => Ok(None),
    }
}
