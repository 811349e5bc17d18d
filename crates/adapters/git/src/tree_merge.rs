//! Merging two trees that have changed different files. No file is read, so no merge driver or filter runs, and a
//! partial clone fetches no content.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::Pin;

use concierge_ports::outbound::repositories::RepositoryError;

use crate::git::{Git, require_success};

/// How the description of a folder begins. The id of its tree follows.
const FOLDER: &str = "040000 tree ";

/// Maps each name in a tree to its mode, type and object. A name need not be UTF-8.
type Entries = BTreeMap<Vec<u8>, String>;
type Merging<'a> = Pin<Box<dyn Future<Output = Result<Option<String>, RepositoryError>> + Send + 'a>>;

/// Returns the tree that has the changes of both sides since the tree `fork`. Returns `None` if `git merge` has to
/// decide: both sides have changed one file, or one has changed a folder that the other has removed or renamed.
pub async fn merge(git: Git<'_>, fork: &str, ours: &str, theirs: &str) -> Result<Option<String>, RepositoryError> {
    if ours == fork {
        return Ok(Some(theirs.into()));
    }
    merge_folder(git, Some(fork), ours, theirs).await
}

/// `fork` is unset if both sides have added the folder.
fn merge_folder<'a>(git: Git<'a>, fork: Option<&'a str>, ours: &'a str, theirs: &'a str) -> Merging<'a> {
    Box::pin(async move {
        let fork = match fork {
            Some(fork) => entries(git, fork).await?,
            None => Entries::new(),
        };
        let ours = entries(git, ours).await?;
        let theirs = entries(git, theirs).await?;
        let names: BTreeSet<Vec<u8>> = fork.keys().chain(ours.keys()).chain(theirs.keys()).cloned().collect();
        let mut merged = Vec::new();
        for name in names {
            let (fork, ours, theirs) = (fork.get(&name), ours.get(&name), theirs.get(&name));
            let entry = match (folder(ours), folder(theirs)) {
                _ if ours == fork => theirs.cloned(),
                _ if theirs == fork => ours.cloned(),
                (Some(ours), Some(theirs)) if fork.is_none() || folder(fork).is_some() => {
                    let Some(tree) = merge_folder(git, folder(fork), ours, theirs).await? else { return Ok(None) };
                    Some(format!("{FOLDER}{tree}"))
                }
                _ => return Ok(None),
            };
            if let Some(entry) = entry {
                merged.extend([entry.as_bytes(), b"\t", name.as_slice(), b"\0"].concat());
            }
        }
        // Git keeps no empty folder, so one that the two sides have emptied between them is left to `git merge`.
        if merged.is_empty() {
            return Ok(None);
        }
        let mut command = git.command(&["mktree", "-z", "--missing"]).await?;
        let tree = require_success(git.execute(&mut command, &merged).await?)?;
        Ok(Some(String::from_utf8_lossy(&tree).trim().to_owned()))
    })
}

/// Returns the entry's tree, if the entry is a folder.
fn folder(entry: Option<&String>) -> Option<&str> {
    entry?.strip_prefix(FOLDER)
}

async fn entries(git: Git<'_>, tree: &str) -> Result<Entries, RepositoryError> {
    let listed = require_success(git.output(&["ls-tree", "-z", "--full-tree", tree]).await?)?;
    let entry = |record: &[u8]| {
        let tab = record.iter().position(|byte| *byte == b'\t')?;
        Some((record[tab + 1..].to_vec(), String::from_utf8_lossy(&record[..tab]).into_owned()))
    };
    Ok(listed.split(|byte| *byte == 0).filter_map(entry).collect())
}
