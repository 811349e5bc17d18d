//! Taking a result's change apart for its proof. Only git's plumbing runs, so no filter does, and a sparse checkout
//! hides no file.

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::outbound::checks::{Edit, OwnChange};
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::CommitId;
use concierge_ports::why;

use crate::commits::stand_in;
use crate::git::{Git, failed, require_success};
use crate::history;
use crate::scratch_index::ScratchIndex;

const TEXT_BYTES: usize = 1_000_000;

/// A path at which two trees differ.
struct Difference {
    /// The path as git has it, which need not be UTF-8.
    path: Vec<u8>,
    /// The mode and the object in the second tree. Both are zeros if that lacks the path.
    entry: String,
    edit: Edit,
}

impl Difference {
    fn parse([facts, path]: &[&[u8]; 2]) -> Option<Self> {
        let facts: Vec<_> = str::from_utf8(facts).ok()?.split(' ').collect();
        let [_, mode, _, object, status] = facts[..] else { return None };
        let edit = match status {
            "A" => Edit::Added,
            "D" => Edit::Deleted,
            _ => Edit::Modified,
        };
        Some(Self { path: path.to_vec(), entry: format!("{mode} {object}"), edit })
    }

    /// The path as the core knows it.
    fn name(&self) -> String {
        String::from_utf8_lossy(&self.path).into_owned()
    }
}

async fn differences(git: Git<'_>, from: &str, to: &str) -> Result<Vec<Difference>, RepositoryError> {
    let diff = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--"];
    let printed = require_success(git.output(&diff).await?)?;
    let records: Vec<_> = printed.split(|byte| *byte == 0).collect();
    let parsed: Option<_> = records.as_chunks().0.iter().map(Difference::parse).collect();
    parsed.ok_or_else(|| failed(why::git_listed_no_changes()))
}

pub async fn own_change(site: CloneSite<'_>, commit: &CommitId) -> Result<OwnChange, RepositoryError> {
    let git = Git::of(site);
    let start = history::own_start(site, commit, &site.checkout.former_bases).await?;
    let files = differences(git, &start.tree, commit).await?.iter().map(|file| (file.name(), file.edit)).collect();
    // A change that builds on several results begins from files that no commit has.
    let start = match git.tree(&start.commit).await? == start.tree {
        true => start.commit,
        false => stand_in::commit(git, &start.tree, &start.commit, "Combine the earlier results").await?,
    };
    Ok(OwnChange { start, files })
}

pub async fn with_files_of(
    git: Git<'_>,
    commit: &CommitId,
    source: &CommitId,
    paths: &[String],
) -> Result<CommitId, RepositoryError> {
    let paths = BTreeSet::from_iter(paths);
    let mut entries = Vec::new();
    for file in differences(git, commit, source).await? {
        if paths.contains(&file.name()) {
            entries.extend([file.entry.as_bytes(), b"\t", file.path.as_slice(), b"\0"].concat());
        }
    }
    let index = ScratchIndex::of(git, commit).await?;
    // An entry replaces a file or a folder that is in its way.
    index.run(&["update-index", "-z", "--index-info"], &entries).await?;
    let tree = String::from_utf8(index.run(&["write-tree", "--missing-ok"], &[]).await?).map_err(failed)?;
    // The commit is a new one even if no file differs, since the log of a check is kept by its commit.
    stand_in::commit(git, tree.trim(), commit, &format!("Take files from {source}")).await
}

pub async fn read_texts(git: Git<'_>, commit: &str, paths: &[String]) -> Result<Vec<String>, RepositoryError> {
    let listed = git.records(&["ls-tree", "-r", "-z", "--full-tree", commit]).await?;
    let files: BTreeMap<_, _> = listed.iter().filter_map(|record| regular_file(record)).collect();
    let objects: BTreeSet<_> = paths.iter().filter_map(|path| files.get(path.as_str()).copied()).collect();
    let texts = small_texts(git, &Vec::from_iter(objects)).await?;
    Ok(paths.iter().map(|path| texts.get(*files.get(path.as_str())?).cloned()).map(Option::unwrap_or_default).collect())
}

/// Returns the path and the object of a record of `ls-tree`, unless it is a link or a submodule.
fn regular_file(record: &str) -> Option<(&str, &str)> {
    let (facts, path) = record.strip_prefix("100")?.split_once('\t')?;
    Some((path, facts.rsplit(' ').next()?))
}

/// Maps each object that is not too large to its text.
async fn small_texts(git: Git<'_>, objects: &[&str]) -> Result<BTreeMap<String, String>, RepositoryError> {
    let sizes = git.run_with_lines(&["cat-file", "--batch-check=%(objectsize)"], objects).await?;
    let mut small = Vec::new();
    let mut lengths = Vec::new();
    for (object, size) in objects.iter().zip(String::from_utf8_lossy(&sizes).lines()) {
        let size: usize = size.parse().map_err(failed)?;
        if size <= TEXT_BYTES {
            small.push((*object).to_owned());
            lengths.push(size);
        }
    }
    // With an empty format, git prints one newline before each content and one after it.
    let printed = git.run_with_lines(&["cat-file", "--batch="], &small).await?;
    let mut texts = BTreeMap::new();
    let mut at = 1;
    for (object, length) in small.into_iter().zip(lengths) {
        let content = printed.get(at..at + length).ok_or_else(|| failed(why::git_has_no_output()))?;
        texts.insert(object, String::from_utf8_lossy(content).into_owned());
        at += length + 2;
    }
    Ok(texts)
}
