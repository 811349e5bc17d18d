//! What a Ticket's clone starts from.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Base, Checkout, Project};

use crate::caches;
use crate::git::{Git, complaint, is_commit_name, printed, unusable};
use crate::remotes::remote;

/// A worker can replace the record of its base with anything.
const RECORD_BYTES: u64 = 4096;

/// Where a Ticket's base is now: the one that its ask chose, or else the project's.
pub async fn resolve(git: Git<'_>, project: &Project, checkout: &Checkout) -> Result<Base, RepositoryError> {
    require_usable(git, project).await?;
    if let Some(theirs) = &checkout.theirs {
        let head = git.fetch_from(&remote::home(git, project).await?, &theirs.head_ref).await?.unwrap_or_default();
        let commit = git.commit(&head).await?.ok_or_else(|| missing(project, &theirs.head_ref))?;
        return Ok(Base { name: theirs.branch.clone(), commit });
    }
    let Some(name) = &checkout.asked_base else { return usual(git, project).await };
    if let Some(base) = named(git, project, name).await? {
        return Ok(base);
    }
    if !project.pushes() {
        return Err(missing(project, name));
    }
    let usual = usual(git, project).await?;
    // GitHub gives an open pull request another base when its own is merged and deleted.
    if checkout.pull_request.is_some() {
        return Ok(usual);
    }
    // A pull request can go to no tag or commit, so it goes to the usual branch, and must bring nothing else there.
    let is_branch = git.ask(&["show-ref", "--verify", &format!("refs/heads/{name}")]).await?.is_some();
    let commit = match git.commit(name).await? {
        None => git.origins_tag(name).await?,
        found => found.filter(|_| !is_branch),
    };
    let commit = commit.ok_or_else(|| missing(project, name))?;
    if !git.contains(&usual.commit, &commit).await? {
        let advice = "so a pull request would bring other commits along. Choose a branch of origin as the base";
        return Err(unusable(format!("the base {name:?} is not part of origin's {}, {advice}", usual.name)));
    }
    Ok(Base { commit, ..usual })
}

/// Returns where the site's base is now. Its stored name counts, since the operator may have checked out another branch.
pub async fn current(site: CloneSite<'_>) -> Result<Base, RepositoryError> {
    let name = site.checkout.base.as_ref().map(|base| base.name.clone());
    let checkout = Checkout { asked_base: site.checkout.asked_base.clone().or(name), ..site.checkout.clone() };
    resolve(Git::of(site), site.project, &checkout).await
}

/// Returns the commit that the site's clone started from, or an empty string if there is no clone yet.
pub fn commit(site: CloneSite<'_>) -> &str {
    site.checkout.base.as_ref().map_or("", |base| &base.commit)
}

async fn require_usable(git: Git<'_>, project: &Project) -> Result<(), RepositoryError> {
    let path = &project.path;
    let found = git.output(&["rev-parse", "--show-cdup"]).await?;
    if !found.status.success() || !printed(&found).is_empty() {
        let why = if found.status.success() { "it is a folder in one".into() } else { complaint(&found) };
        return Err(unusable(format!("{path} is not the top of a git repository ({why})")));
    }
    if git.commit("refs/heads/concierge").await?.is_some() {
        return Err(unusable(format!(
            "the branch concierge in {path} leaves no room for concierge/<ticket>; rename it"
        )));
    }
    if git.run(&["rev-list", "--max-count=1", "--all"]).await?.is_empty() {
        return Err(unusable(format!("the repository at {path} has no commit yet")));
    }
    if project.pushes() && git.ask(&["remote", "get-url", "origin"]).await?.is_none() {
        return Err(unusable(format!("pullRequests needs a remote called origin in {path}, and so does push")));
    }
    Ok(())
}

async fn usual(git: Git<'_>, project: &Project) -> Result<Base, RepositoryError> {
    let name = match &project.base {
        Some(base) => base.clone(),
        None => default_branch(git, project).await?,
    };
    named(git, project, &name).await?.ok_or_else(|| missing(project, &name))
}

/// A pull request starts from the remote's branch, so that it never carries commits that the operator has not pushed.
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
    let place = if project.pushes() { "the origin of " } else { "" };
    unusable(format!("there is no base {name:?} in {place}{}", project.path))
}

async fn default_branch(git: Git<'_>, project: &Project) -> Result<String, RepositoryError> {
    let listed = match project.pushes() {
        true => git.ask_origin(&["ls-remote", "--symref", "--", &remote::home(git, project).await?, "HEAD"]).await?,
        false => String::new(),
    };
    let theirs = listed.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
    let ours = git.ask(&["symbolic-ref", "--quiet", "--short", "HEAD"]).await?;
    Ok(theirs.map(Into::into).or(ours).unwrap_or_else(|| "HEAD".into()))
}

/// The base of a clone that is there already.
pub fn recorded(clone: &Path) -> Option<Base> {
    let record = clone.join(caches::FOLDER).join("base.json");
    record.is_file().then(|| serde_json::from_reader(File::open(record).ok()?.take(RECORD_BYTES)).ok())?
}

/// A worker can rewrite the record in its clone, so the record can only say how far back in the real base it began.
pub async fn within(git: Git<'_>, base: Base, recorded: &str) -> Result<Base, RepositoryError> {
    let began = match is_commit_name(recorded) && git.commit(recorded).await?.is_some() {
        true => git.ask(&["merge-base", recorded, &base.commit]).await?,
        false => None,
    };
    Ok(Base { commit: began.unwrap_or(base.commit), ..base })
}

/// The reflog knows where the branch has been. A bare repository keeps none, and then only the tip counts.
pub async fn pulled(site: CloneSite<'_>, commit: &str) -> Result<Option<String>, RepositoryError> {
    let (git, Some(base)) = (Git::of(site), &site.checkout.base) else { return Ok(None) };
    let branch = format!("refs/heads/{}", base.name);
    let fork = match git.ask(&["merge-base", "--fork-point", &branch, commit]).await? {
        None => git.ask(&["merge-base", &branch, commit]).await?,
        fork => fork,
    };
    let Some(fork) = fork.filter(|fork| *fork != base.commit) else { return Ok(None) };
    // The operator may have merged a Ticket's branch to try it, and taken that back.
    let branches = ["for-each-ref", "--points-at", &fork, "refs/heads/concierge/", "refs/concierge/unchecked/"];
    let is_own = site.checkout.result.as_ref().is_some_and(|result| result.commit == fork);
    if is_own || !git.run(&branches).await?.is_empty() {
        return Ok(None);
    }
    // The base is on the remote then, and what the operator has not pushed yet was never dropped from it.
    Ok((!site.project.pushes() || !git.contains(&branch, &fork).await?).then_some(fork))
}
