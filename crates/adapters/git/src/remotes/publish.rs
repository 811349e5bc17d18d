//! Pushing a checked commit to its branch, and finding the template for its pull request.

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::checkout::{Pushed, TheirPullRequest};
use concierge_ports::records::ids::CommitId;
use concierge_ports::why;

use crate::git::{Git, failed};
use crate::lfs;
use crate::remotes::remote::{self, Push};
use crate::source_repository::SourceRepository;

/// The paths at which GitHub and GitLab look for a pull request template, in lower case.
const TEMPLATES: [&str; 4] = [
    ".github/pull_request_template.md",
    "pull_request_template.md",
    "docs/pull_request_template.md",
    ".gitlab/merge_request_templates/default.md",
];

pub async fn publish(site: CloneSite<'_>, commit: &CommitId) -> Result<Pushed, RepositoryError> {
    let git = Git::of(site);
    let branch = &site.checkout.branch;
    lfs::push(git, commit).await?;
    if let Some(theirs) = site.checkout.theirs.as_ref().filter(|theirs| theirs.may_push)
        && push_to_their_branch(site, theirs, commit).await?
    {
        return Ok(Pushed { is_on_theirs: true, link: None });
    }
    match remote::push(git, "origin", commit, branch).await? {
        Push::Done(link) => Ok(Pushed { is_on_theirs: false, link }),
        Push::Declined(words) => Err(RepositoryError::Declined(words)),
        Push::Behind => require_contained(git, git.fetch(branch).await?, commit).await.map(|()| Pushed::default()),
    }
}

/// Pushes the commit to the branch of someone else's pull request. Returns `false` if we may not push there.
async fn push_to_their_branch(
    site: CloneSite<'_>,
    theirs: &TheirPullRequest,
    commit: &CommitId,
) -> Result<bool, RepositoryError> {
    let git = Git::of(site);
    let head = git.fetch_from(&remote::base_remote(git, site.project).await?, &theirs.head_ref).await?;
    // A push would bring back a branch that was merged and deleted, or commits that its author has dropped.
    let (Some(head), Some(start)) = (head, &site.checkout.base) else { return Ok(false) };
    if !git.contains(&head, &start.commit).await? {
        return Ok(false);
    }
    match remote::push_to_theirs(git, site.project, theirs, commit).await {
        Ok(Push::Done(_)) => Ok(true),
        Ok(Push::Behind) => require_contained(git, Some(head), commit).await.map(|()| true),
        Ok(Push::Declined(_)) | Err(RepositoryError::Refused(_)) => Ok(false),
        // Any failure on a fork counts as a refusal, since our credentials may not reach the fork at all.
        Err(_) if theirs.fork.is_some() => Ok(false),
        Err(error) => Err(error),
    }
}

/// Fails unless the remote's branch `tip` contains the commit. An earlier attempt may have pushed it, and somebody may
/// have added to it since.
async fn require_contained(git: Git<'_>, tip: Option<String>, commit: &CommitId) -> Result<(), RepositoryError> {
    let tip = tip.ok_or_else(|| failed(why::push_to_unlisted_branch()))?;
    if git.contains(&tip, commit).await? {
        return Ok(());
    }
    SourceRepository::open(git).await?.fetch_history(&tip, commit).await?;
    Err(RepositoryError::Diverged(tip))
}

pub async fn template(git: Git<'_>, base: &str) -> Result<Option<String>, RepositoryError> {
    let folders = [".", ".github/", "docs/", ".gitlab/merge_request_templates/"];
    let names = git.records(&[&["ls-tree", "-z", "--name-only", base, "--"][..], &folders].concat()).await?;
    match TEMPLATES.iter().find_map(|wanted| names.iter().find(|name| name.eq_ignore_ascii_case(wanted))) {
        Some(name) => Ok(git.file(base, name).await?.map(|text| String::from_utf8_lossy(&text).trim_end().to_owned())),
        None => Ok(None),
    }
}
