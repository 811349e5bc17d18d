//! The project's remotes: which of them has the base, and pushing to them.

use std::process::Output;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::{Project, TheirPullRequest};

use crate::git::{Git, complaint, failed, printed, said, without_credentials};
use crate::remotes::local_remote;

const PUSH: [&str; 4] = ["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"];
/// How the reason in git's report on a ref begins if the remote could not write it, as with two pushes at one moment.
/// The reason is git's own field. What a hook prints never gets there.
const NOT_WRITTEN: [&str; 6] = [
    "failed to update ref",
    "failed to lock",
    "cannot lock ref",
    "reference already exists",
    "incorrect old value provided",
    "atomic transaction failed",
];

pub enum Push {
    /// With the first link that the remote printed.
    Done(Option<String>),
    /// The branch has commits that ours lacks.
    Behind,
    /// A hook or a rule of the remote has declined the commits, in these words.
    Declined(String),
}

/// The URL before the `owner/name` that it ends in, and that.
fn split(url: &str) -> Option<(&str, &str)> {
    let path = url.trim_end_matches('/').trim_end_matches(".git");
    let (start, _) = path.rmatch_indices(['/', ':']).nth(1)?;
    Some(path.split_at(start + 1))
}

async fn url(git: Git<'_>, remote: &str) -> Result<String, RepositoryError> {
    Ok(git.ask(&["config", "--get", &format!("remote.{remote}.url")]).await?.unwrap_or_default())
}

pub async fn origin_name(git: Git<'_>) -> Result<Option<String>, RepositoryError> {
    Ok(split(&url(git, "origin").await?).map(|(_, name)| name.into()))
}

/// The remote to which pull requests go. That is `origin`, unless it is a fork and another is the project's `github`.
pub async fn home(git: Git<'_>, project: &Project) -> Result<String, RepositoryError> {
    let Some(wanted) = &project.github else { return Ok("origin".into()) };
    let listed = git.ask(&["config", "--get-regexp", r"^remote\..*\.url$"]).await?.unwrap_or_default();
    let remotes = listed.lines().filter_map(|line| line.strip_prefix("remote.")?.split_once(".url "));
    let fitting = remotes.filter(|(_, url)| split(url).is_some_and(|(_, name)| name.eq_ignore_ascii_case(wanted)));
    Ok(fitting.map(|(remote, _)| remote).min_by_key(|remote| *remote != "origin").unwrap_or("origin").into())
}

/// Brings a branch of [`home`] to a ref of ours and returns that.
pub async fn fetch_base(git: Git<'_>, project: &Project, branch: &str) -> Result<Option<String>, RepositoryError> {
    git.fetch_from(&home(git, project).await?, &format!("refs/heads/{branch}")).await
}

pub async fn push(git: Git<'_>, remote: &str, commit: &str, branch: &str) -> Result<Push, RepositoryError> {
    send(git, remote, commit, branch, None).await
}

/// Moves the branch forward from exactly `from`. A plain push would also go through if the branch has been wound
/// back, and would undo that.
pub async fn advance(git: Git<'_>, remote: &str, branch: &str, from: &str, to: &str) -> Result<Push, RepositoryError> {
    if !git.contains(to, from).await? {
        return Err(failed("the commit to land does not have the base"));
    }
    send(git, remote, to, branch, Some(&format!("--force-with-lease=refs/heads/{branch}:{from}"))).await
}

async fn send(
    git: Git<'_>,
    remote: &str,
    commit: &str,
    branch: &str,
    lease: Option<&str>,
) -> Result<Push, RepositoryError> {
    let receiver = local_remote::receiver(git, remote).await?;
    let refspec = format!("{commit}:refs/heads/{branch}");
    let options = PUSH.into_iter().chain(lease).chain(receiver.as_deref());
    let args: Vec<_> = options.chain(["--", remote, &refspec]).collect();
    let output = git.output(&args).await?;
    if let Some(outcome) = outcome(&output) {
        return outcome;
    }
    // It has ended before any ref was looked at. If the remote can be read, and even a push that sends nothing ends
    // so, the account may not write there.
    let (git, rehearsal) = (git.impatient(), [&PUSH[..], &["--dry-run", "--", remote, &refspec]].concat());
    let is_denied = git.ask(&["ls-remote", "--", remote, "HEAD"]).await?.is_some()
        && outcome(&git.output(&rehearsal).await?).is_none();
    Err(if is_denied { RepositoryError::Refused(complaint(&output)) } else { failed(complaint(&output)) })
}

/// A fork is reached as [`home`] is, under its own name.
pub async fn push_to_theirs(
    git: Git<'_>,
    project: &Project,
    theirs: &TheirPullRequest,
    commit: &str,
) -> Result<Push, RepositoryError> {
    let home = home(git, project).await?;
    let Some(fork) = &theirs.fork else { return push(git, &home, commit, &theirs.branch).await };
    let url = url(git, &home).await?;
    let (site, _) = split(&url).ok_or_else(|| RepositoryError::Refused("the fork has no URL".into()))?;
    // The URL may hold a token, so it is no argument.
    let (remote, refspec) = ("concierge-fork", format!("{commit}:refs/heads/{}", theirs.branch));
    let named = format!("--config-env=remote.{remote}.url=CONCIERGE_FORK");
    let mut command = git.command(&[&[named.as_str()], &PUSH[..], &["--", remote, &refspec]].concat()).await?;
    let output = git.finish(command.env("CONCIERGE_FORK", format!("{site}{fork}.git")), &[]).await?;
    outcome(&output).unwrap_or_else(|| Err(failed(complaint(&output))))
}

/// Read from the porcelain line of the ref. `None` if the push has failed without one.
fn outcome(output: &Output) -> Option<Result<Push, RepositoryError>> {
    let (told, printed) = (String::from_utf8_lossy(&output.stderr), printed(output));
    let from_remote: Vec<_> = told.lines().filter_map(|line| line.strip_prefix("remote:")).collect();
    if output.status.success() {
        let mut words = from_remote.iter().flat_map(|line| line.split_whitespace());
        let link = words.find(|word| word.starts_with("https://") || word.starts_with("http://"));
        return Some(Ok(Push::Done(link.map(without_credentials))));
    }
    let report = printed.lines().find_map(|line| line.strip_prefix("!\t"))?.split_once('\t')?.1;
    let (summary, reason) = report.split_once(" (").unwrap_or((report, ""));
    Some(match summary {
        "[rejected]" => Ok(Push::Behind),
        "[remote rejected]" if !NOT_WRITTEN.iter().any(|start| reason.starts_with(start)) => {
            Ok(Push::Declined(said(&format!("{report} {}", from_remote.join(" ")))))
        }
        _ => Err(failed(complaint(output))),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_url_ends_in_its_owner_and_name() {
        for url in ["https://t@host/me/site.git", "git@host:me/site.git", "ssh://git@host:22/me/site/", "/srv/me/site"]
        {
            assert_eq!(super::split(url).map(|(_, name)| name), Some("me/site"), "{url}");
        }
    }
}
