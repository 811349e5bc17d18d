//! Finding the commits of the base that revert landed changes.
//!
//! A commit removes the inverse of its own patch, and all that a commit adds which `git revert` has named in it. So the
//! base's later commits are read in order, and a change is reverted if it is among what they have removed at the end.

use std::collections::BTreeMap;

use concierge_ports::outbound::landings::{LandedChange, Undoing};
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use super::patches::{self, Span};
use super::remains;
use crate::commits::listing::{self, Original};
use crate::forks;
use crate::git::Git;

/// How many of the base's latest commits are compared.
const MAX_COMMITS: usize = 2_000;
/// The line that `git revert` writes, in every language. The commit's id follows.
const REVERTS: &str = "This reverts commit ";
const SHORTEST_ID: usize = 7;

type PatchIds = BTreeMap<Span, String>;

/// A commit with its parents.
struct Node {
    id: CommitId,
    parents: Vec<CommitId>,
}

/// One of the base's later commits.
struct Later {
    node: Node,
    subject: String,
    /// The commits that it says it reverts.
    named: Vec<Node>,
}

/// What a commit adds and removes. Each item is a patch id, or the id of a commit that a merge brings in.
#[derive(Clone)]
struct Effect {
    adds: Vec<String>,
    removes: Vec<String>,
}

impl Node {
    fn span(&self) -> Option<Span> {
        self.parents.first().map(|parent| Span::new(parent, &self.id))
    }

    fn effect(&self, ids: &PatchIds) -> Effect {
        let patch = self.span().and_then(|span| ids.get(&span).cloned());
        let inverse = self.span().and_then(|span| ids.get(&span.reversed()).cloned());
        let merged = self.parents.iter().skip(1).map(ToString::to_string);
        Effect { adds: merged.chain(patch).collect(), removes: Vec::from_iter(inverse) }
    }
}

/// Returns the reverting commit of each change that has one. The repository must have every commit that a change names,
/// unless that change has no bases.
pub async fn find(
    git: Git<'_>,
    since: Option<&CommitId>,
    tip: &CommitId,
    changes: &[LandedChange],
) -> Result<Vec<Option<Undoing>>, RepositoryError> {
    let later = later_commits(git, since, tip, changes).await?;
    if later.is_empty() {
        return Ok(vec![None; changes.len()]);
    }
    let may_be_piecemeal = later.iter().flat_map(|commit| &commit.named).count() > 1;
    let mut forms = Vec::new();
    for change in changes {
        forms.push(forms_of(git, change, may_be_piecemeal).await?);
    }
    let ours = forms.concat().concat();
    let ids = patches::comparable_ids(git, &ours, &spans_of(&later)).await?;
    let removed = removed_by(&later, &ids);
    let mut found = Vec::new();
    for (change, forms) in changes.iter().zip(&forms) {
        let by_patch = forms.iter().find_map(|form| last_removal(form, &ids, &removed));
        let commit = by_patch.or(removed.get(change.to.as_str()).copied()).map(|at| &later[at]);
        found.push(match commit {
            Some(Later { node, subject, .. }) if is_in_force(git, tip, change, &node.id).await? => {
                Some(Undoing::Reverted { commit: node.id.clone(), subject: subject.clone() })
            }
            _ => None,
        });
    }
    Ok(found)
}

/// Lists the commits after `since`, or else after the earliest change, each after its parents. Merges are left out,
/// since the commits that they bring in are listed.
async fn later_commits(
    git: Git<'_>,
    since: Option<&CommitId>,
    tip: &CommitId,
    changes: &[LandedChange],
) -> Result<Vec<Later>, RepositoryError> {
    let read = match since {
        Some(since) => vec![since.clone()],
        None => earliest(git, changes).await?,
    };
    if read.is_empty() {
        return Ok(Vec::new());
    }
    let mut commits = listing::list(git, tip, &read).await?;
    commits.retain(|commit| commit.parents.len() == 1);
    let mut later = Vec::new();
    for Original { id, parents, message, .. } in commits.split_off(commits.len().saturating_sub(MAX_COMMITS)) {
        let subject = message.lines().next().unwrap_or_default().to_owned();
        later.push(Later { node: Node { id, parents }, subject, named: named_in(git, &message).await? });
    }
    Ok(later)
}

/// Returns commits that come before every possible revert of the changes.
async fn earliest(git: Git<'_>, changes: &[LandedChange]) -> Result<Vec<CommitId>, RepositoryError> {
    let landings: Vec<_> =
        changes.iter().filter_map(|it| it.landed_at.as_ref().or(it.bases.first()).cloned()).collect();
    if landings.len() < 2 {
        return Ok(landings);
    }
    let commits: Vec<_> = landings.iter().map(CommitId::as_str).collect();
    let shared = git.merge_base(&["--octopus"], &commits).await?;
    Ok(shared.map_or(landings, |shared| vec![CommitId(shared)]))
}

/// Lists the commits that `git revert` has named in the message, as far as the repository has them.
async fn named_in(git: Git<'_>, message: &str) -> Result<Vec<Node>, RepositoryError> {
    let mut named = Vec::new();
    for line in message.lines() {
        let name: String =
            line.strip_prefix(REVERTS).unwrap_or_default().chars().take_while(char::is_ascii_hexdigit).collect();
        if name.len() < SHORTEST_ID {
            continue;
        }
        let Some(commit) = git.commit(&name).await? else { continue };
        let listed = git.run(&["rev-list", "--max-count=1", "--parents", commit.as_str(), "--"]).await?;
        let commits: Vec<CommitId> = listed.split_whitespace().map(Into::into).collect();
        named.extend(commits.split_first().map(|(id, parents)| Node { id: id.clone(), parents: parents.to_vec() }));
    }
    Ok(named)
}

/// Lists the ways in which a change can be taken back: at once to any of its bases, or commit by commit.
async fn forms_of(
    git: Git<'_>,
    change: &LandedChange,
    may_be_piecemeal: bool,
) -> Result<Vec<Vec<Span>>, RepositoryError> {
    let mut forms: Vec<_> = change.bases.iter().map(|base| vec![Span::new(base, &change.to)]).collect();
    if may_be_piecemeal && !change.bases.is_empty() {
        let commits = listing::list(git, &change.to, &change.bases).await?;
        let plain = commits.iter().filter(|commit| commit.parents.len() == 1);
        forms.push(plain.map(|commit| Span::new(&commit.parents[0], &commit.id)).collect());
    }
    Ok(forms)
}

/// Lists the changes of the commits and of those that they name, in both directions.
fn spans_of(later: &[Later]) -> Vec<Span> {
    let nodes = later.iter().flat_map(|commit| commit.named.iter().chain([&commit.node]));
    nodes.filter_map(Node::span).flat_map(|span| [span.reversed(), span]).collect()
}

/// Maps all that stays removed after the commits to the place of the commit that has removed it.
fn removed_by(later: &[Later], ids: &PatchIds) -> BTreeMap<String, usize> {
    let mut effects = BTreeMap::<&CommitId, Effect>::new();
    let mut removed = BTreeMap::<String, usize>::new();
    for (at, Later { node, named, .. }) in later.iter().enumerate() {
        let mut effect = node.effect(ids);
        for reverted in named {
            let Effect { adds, removes } = effects.get(&reverted.id).cloned().unwrap_or_else(|| reverted.effect(ids));
            effect.adds.extend(removes);
            effect.removes.extend(adds);
        }
        for item in &effect.adds {
            removed.remove(item);
        }
        removed.extend(effect.removes.iter().map(|item| (item.clone(), at)));
        effects.insert(&node.id, effect);
    }
    removed
}

/// Returns the place of the commit that has removed the last of the spans, if all are removed.
fn last_removal(form: &[Span], ids: &PatchIds, removed: &BTreeMap<String, usize>) -> Option<usize> {
    let places: Option<Vec<usize>> = form.iter().map(|span| removed.get(ids.get(span)?).copied()).collect();
    places?.into_iter().max()
}

/// Whether the revert came after the change had landed, and the change has not come back in some other way.
async fn is_in_force(
    git: Git<'_>,
    tip: &CommitId,
    LandedChange { bases, to, landed_at }: &LandedChange,
    revert: &CommitId,
) -> Result<bool, RepositoryError> {
    if let Some(landed_at) = landed_at
        && git.contains(landed_at, revert).await?
    {
        return Ok(false);
    }
    let start = forks::start(git, to, bases).await?;
    Ok(!remains::is_whole(git, tip, &start.tree, to).await?)
}
