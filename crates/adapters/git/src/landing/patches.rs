//! Patch ids, by which the same change is known in another commit. Only git's plumbing runs.

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;
use concierge_ports::why;

use crate::git::{Git, failed, records, require_success};

const DIFF: [&str; 5] = ["--literal-pathspecs", "diff-tree", "--stdin", "-r", "--no-renames"];
/// Prints patches with one line of context. Git merges no changes to adjacent lines, so that line is the same before
/// and after a merge.
const PATCH: [&str; 4] = ["--patch", "--unified=1", "--full-index", "--"];

/// The change that leads from the files of one commit to those of another.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    from: CommitId,
    to: CommitId,
}

impl Span {
    pub fn new(from: &CommitId, to: &CommitId) -> Self {
        Self { from: from.clone(), to: to.clone() }
    }

    pub fn reversed(&self) -> Self {
        Self::new(&self.to, &self.from)
    }

    fn line(&self) -> String {
        format!("{} {}", self.to, self.from)
    }
}

/// Returns the patch ids of the commits that change anything, in order. Each line names a commit, followed by the
/// commit to compare it with if that is not its parent.
pub async fn ids(git: Git<'_>, lines: &str, paths: &[&str]) -> Result<Vec<String>, RepositoryError> {
    let patches = git.run_with_lines(&[&DIFF[..], &PATCH, paths].concat(), &Vec::from_iter(lines.lines())).await?;
    let ids = require_success(git.execute(&mut git.command(&["patch-id", "--stable"]).await?, &patches).await?)?;
    Ok(String::from_utf8_lossy(&ids).lines().filter_map(|line| line.split(' ').next()).map(Into::into).collect())
}

/// Returns the ids of the spans that touch the same files as a span of the other list. No other two can be equal, so
/// their files are not read.
pub async fn comparable_ids(
    git: Git<'_>,
    ours: &[Span],
    theirs: &[Span],
) -> Result<BTreeMap<Span, String>, RepositoryError> {
    let all = [ours, theirs].concat();
    let touched = touched_paths(git, &all).await?;
    let (of_ours, of_theirs) = touched.split_at(ours.len());
    let shared = &BTreeSet::from_iter(of_ours) & &BTreeSet::from_iter(of_theirs);
    let mut spans = BTreeSet::new();
    for (span, paths) in all.into_iter().zip(&touched) {
        if !paths.is_empty() && shared.contains(paths) {
            spans.insert(span);
        }
    }
    if spans.is_empty() {
        return Ok(BTreeMap::new());
    }
    let lines: Vec<_> = spans.iter().map(Span::line).collect();
    let found = ids(git, &lines.join("\n"), &[]).await?;
    if found.len() != spans.len() {
        return Err(failed(why::git_listed_no_changes()));
    }
    Ok(spans.into_iter().zip(found).collect())
}

/// Lists the paths that each span touches.
async fn touched_paths(git: Git<'_>, spans: &[Span]) -> Result<Vec<Vec<String>>, RepositoryError> {
    let lines: Vec<_> = spans.iter().map(Span::line).collect();
    let printed = git.run_with_lines(&[&DIFF[..], &["-z", "--always"]].concat(), &lines).await?;
    let mut listed = records(&printed).into_iter();
    let mut touched = Vec::<Vec<String>>::new();
    // A record either names the commit that begins a span, or describes the file whose path follows.
    while let Some(record) = listed.next() {
        match touched.last_mut() {
            Some(paths) if record.starts_with(':') => paths.extend(listed.next()),
            _ => touched.push(Vec::new()),
        }
    }
    if touched.len() == spans.len() { Ok(touched) } else { Err(failed(why::git_listed_no_changes())) }
}
