//! Finding the base: the branch and the commit that a Ticket's clone starts from.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Base, Checkout, Project};
use concierge_ports::records::ids::CommitId;
use concierge_ports::why::{self, Why};

use crate::caches;
use crate::git::{Git, error_message, is_commit_name, stdout_text, unusable};
use crate::remotes::remote;

/// The name of a goal's branch follows this, in the ref of its base.
pub const GOAL_BASES: &str = "refs/concierge/goal-bases/";
/// How much of `base.json` is read. A worker can replace that file with one of any size.
const RECORD_BYTES: u64 = 4096;
/// The base's name if the operator is on no branch.
const DETACHED: &str = "HEAD";
/// The files of the git directory in which a rebase or a bisection notes the branch that it will return to.
const BRANCH_NOTES: [&str; 3] = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"];

/// Returns where a Ticket's base is now. That is the base that its ask chose, or else the project's.
pub async fn resolve(git: Git<'_>, project: &Project, checkout: &Checkout) -> Result<Base, RepositoryError> {
    require_usable(git, project).await?;
    if let Some(theirs) = &checkout.theirs {
        let head =
            git.fetch_from(&remote::base_remote(git, project).await?, &theirs.head_ref).await?.unwrap_or_default();
        let commit = git.commit(&head).await?.ok_or_else(|| missing(project, &theirs.head_ref))?;
        return Ok(Base { name: theirs.branch.clone(), commit });
    }
    let Some(name) = &checkout.asked_base else { return default_base(git, project).await };
    if let Some(base) = named(git, project, name).await? {
        return Ok(base);
    }
    if !project.pushes() {
        return Err(missing(project, name));
    }
    let default_base = default_base(git, project).await?;
    // The chosen branch is gone. When a base is merged and deleted, GitHub moves its open pull requests to another
    // base.
    if checkout.pull_request.is_some() {
        return Ok(default_base);
    }
    // A pull request cannot target a tag or a commit. It targets the default base instead, which must already contain
    // the chosen commit.
    let is_branch = git.has_ref(&format!("refs/heads/{name}")).await?;
    let commit = match git.commit(name).await? {
        None => git.remote_tag(name).await?,
        found => found.filter(|_| !is_branch),
    };
    let commit = commit.ok_or_else(|| missing(project, name))?;
    if !git.contains(&default_base.commit, &commit).await? {
        return Err(unusable(why::base_outside_origin(format!("{name:?}"), &default_base.name)));
    }
    Ok(Base { commit, ..default_base })
}

/// Returns where the site's base is now. Its stored name counts, since the operator may have checked out another branch.
/// If that name is gone and nobody chose it, the project's base takes its place.
pub async fn current(site: CloneSite<'_>) -> Result<Base, RepositoryError> {
    let CloneSite { project, checkout, .. } = site;
    let git = Git::of(site);
    let is_chosen = checkout.asked_base.is_some() || checkout.theirs.is_some();
    if let Some(Base { name, .. }) = &checkout.base
        && !is_chosen
        && name != DETACHED
    {
        require_usable(git, project).await?;
        // A local branch that was renamed is gone, even while `origin` has a branch of the old name.
        let may_exist = project.pushes() || git.commit(name).await?.is_some();
        if may_exist && let Some(base) = named(git, project, name).await? {
            return Ok(base);
        }
    }
    resolve(git, project, checkout).await
}

/// Returns the commit that the site's clone started from, or an empty string if there is no clone yet.
pub fn commit(site: CloneSite<'_>) -> &str {
    site.checkout.base.as_ref().map_or("", |base| &base.commit)
}

async fn require_usable(git: Git<'_>, project: &Project) -> Result<(), RepositoryError> {
    let path = &project.path;
    let found = git.output(&["rev-parse", "--show-cdup"]).await?;
    if !found.status.success() || !stdout_text(&found).is_empty() {
        let why = if found.status.success() { why::folder_in_repository() } else { error_message(&found) };
        return Err(unusable(why::not_a_repository(path, why)));
    }
    if git.commit("refs/heads/concierge").await?.is_some() {
        return Err(unusable(why::branch_name_taken(path)));
    }
    if git.run(&["rev-list", "--max-count=1", "--all"]).await?.is_empty() {
        return Err(unusable(why::repository_empty(path)));
    }
    if project.pushes() && git.push_urls("origin").await?.is_empty() {
        return Err(unusable(why::origin_missing(path)));
    }
    Ok(())
}

async fn default_base(git: Git<'_>, project: &Project) -> Result<Base, RepositoryError> {
    let name = match &project.base {
        Some(base) => base.clone(),
        None => default_branch(git, project).await?,
    };
    named(git, project, &name).await?.ok_or_else(|| missing(project, &name))
}

/// Looks up a base by name. A project that pushes uses the remote's branch, so that a pull request never carries
/// commits that the operator has not pushed.
async fn named(git: Git<'_>, project: &Project, name: &str) -> Result<Option<Base>, RepositoryError> {
    let (name, references) = if project.pushes() {
        let branch = name.strip_prefix("origin/").unwrap_or(name);
        (branch, Vec::from_iter(remote::fetch_base(git, project, branch).await?))
    } else {
        // As with `git switch`, a branch that was only fetched needs no `origin/`.
        (name, vec![name.into(), format!("refs/remotes/origin/{name}")])
    };
    for reference in references {
        if let Some(commit) = git.commit(&reference).await? {
            return Ok(Some(Base { name: name.into(), commit }));
        }
    }
    Ok(None)
}

fn missing(project: &Project, name: &str) -> RepositoryError {
    let place = if project.pushes() { why::origin_of(&project.path) } else { Why::quote(&project.path) };
    unusable(why::no_such_base(format!("{name:?}"), place))
}

async fn default_branch(git: Git<'_>, project: &Project) -> Result<String, RepositoryError> {
    let listed = match project.pushes() {
        true => {
            git.run_remote(&["ls-remote", "--symref", "--", &remote::base_remote(git, project).await?, "HEAD"]).await?
        }
        false => String::new(),
    };
    let theirs = listed.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
    match theirs {
        Some(branch) => Ok(branch.into()),
        None => Ok(operators_branch(git).await?.unwrap_or_else(|| DETACHED.into())),
    }
}

/// Returns the branch that the operator is on. During a rebase or a bisection, that is the branch on which it began.
async fn operators_branch(git: Git<'_>) -> Result<Option<String>, RepositoryError> {
    if let Some(branch) = git.ask(&["symbolic-ref", "--quiet", "--short", "HEAD"]).await? {
        return Ok(Some(branch));
    }
    let git_dir = git.run(&["rev-parse", "--absolute-git-dir"]).await?;
    for note in BRANCH_NOTES {
        let Ok(noted) = fs::read_to_string(Path::new(&git_dir).join(note)) else { continue };
        let branch = noted.trim().trim_start_matches("refs/heads/");
        // The note names no branch if `HEAD` was detached already.
        if git.commit(&format!("refs/heads/{branch}")).await?.is_some() {
            return Ok(Some(branch.into()));
        }
    }
    Ok(None)
}

/// Reads the base that an existing clone has recorded. The worker may have changed the record.
pub fn recorded(clone: &Path) -> Option<Base> {
    let record = clone.join(caches::FOLDER).join("base.json");
    record.is_file().then(|| serde_json::from_reader(File::open(record).ok()?.take(RECORD_BYTES)).ok())?
}

/// Returns the base that an existing clone started from. A worker can rewrite the recorded commit, so the record is
/// trusted only to choose an ancestor of the real base.
pub async fn started_from(git: Git<'_>, base: Base, recorded: &str) -> Result<Base, RepositoryError> {
    let began = match is_commit_name(recorded) && git.commit(recorded).await?.is_some() {
        true => git.merge_base(&[], &[recorded, &base.commit]).await?,
        false => None,
    };
    Ok(Base { commit: began.map_or(base.commit, CommitId), ..base })
}

/// Returns the latest ancestor of `commit` that the operator's base branch has ever had, according to its reflog. A
/// bare repository keeps no reflog, so only the branch's tip counts there.
pub async fn pulled(site: CloneSite<'_>, commit: &CommitId) -> Result<Option<CommitId>, RepositoryError> {
    let (git, Some(base)) = (Git::of(site), &site.checkout.base) else { return Ok(None) };
    let branch = format!("refs/heads/{}", base.name);
    let fork = match git.merge_base(&["--fork-point"], &[&branch, commit]).await? {
        None => git.merge_base(&[], &[&branch, commit]).await?,
        fork => fork,
    };
    let Some(fork) = fork.map(CommitId).filter(|fork| *fork != base.commit) else { return Ok(None) };
    // A Ticket's own commit does not count. The operator may have merged its branch to try it, and then undone the
    // merge.
    let ours = ["refs/heads/concierge/", "refs/concierge/unchecked/", GOAL_BASES];
    let list = ["for-each-ref", "--format=%(refname)", "--points-at", fork.as_str()];
    let names = git.run(&[&list[..], &ours].concat()).await?;
    // A goal's branch is among ours too. It is the base of its steps, and begins at a commit of the project's base.
    let is_of_base = names.lines().any(|name| name == branch || name.starts_with(GOAL_BASES));
    let is_own = site.checkout.result.as_ref().is_some_and(|result| result.commit == fork);
    if is_own || !names.is_empty() && !is_of_base {
        return Ok(None);
    }
    // In a project that pushes, the base is the remote's branch. A commit that the operator has not pushed yet was
    // never dropped from that.
    Ok((!site.project.pushes() || !git.contains(&branch, &fork).await?).then_some(fork))
}
