//! The project's remotes: which of them has the base, and pushing to them.

use std::process::Output;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::{Project, TheirPullRequest};
use concierge_ports::why::{self, Why};

use crate::git::{Git, error_message, failed, redact_stderr, stdout_text, without_credentials};
use crate::remotes::local_remote;

const PUSH: [&str; 4] = ["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"];
/// The reasons that git reports when the remote could not write a ref, as with two pushes at the same moment. The
/// reason is a field of git's porcelain output, which a hook's output never reaches.
const NOT_WRITTEN: [&str; 6] = [
    "failed to update ref",
    "failed to lock",
    "cannot lock ref",
    "reference already exists",
    "incorrect old value provided",
    "atomic transaction failed",
];
/// How that field begins when GitHub refuses a change to a workflow, for lack of the permission.
const WORKFLOW_REFUSED: &str = "refusing to allow ";

pub enum Push {
    /// The push went through. It holds the first link that the remote printed.
    Done(Option<String>),
    /// The remote's branch has commits that ours lacks.
    Behind,
    /// A hook or a rule of the remote has declined the commits, with this message.
    Declined(Why),
}

/// Splits a URL into its beginning and the `owner/name` that it ends in.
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

/// Returns the remote that has the base and receives pull requests. That is `origin`, unless `origin` is a fork and
/// another remote matches the project's `github`.
pub async fn base_remote(git: Git<'_>, project: &Project) -> Result<String, RepositoryError> {
    let Some(wanted) = &project.github else { return Ok("origin".into()) };
    let listed = git.ask(&["config", "--get-regexp", r"^remote\..*\.url$"]).await?.unwrap_or_default();
    let remotes = listed.lines().filter_map(|line| line.strip_prefix("remote.")?.split_once(".url "));
    let fitting = remotes.filter(|(_, url)| split(url).is_some_and(|(_, name)| name.eq_ignore_ascii_case(wanted)));
    Ok(fitting.map(|(remote, _)| remote).min_by_key(|remote| *remote != "origin").unwrap_or("origin").into())
}

/// Fetches a branch of the [`base_remote`] into a ref under `refs/concierge/`, and returns that ref.
pub async fn fetch_base(git: Git<'_>, project: &Project, branch: &str) -> Result<Option<String>, RepositoryError> {
    git.fetch_from(&base_remote(git, project).await?, &format!("refs/heads/{branch}")).await
}

pub async fn push(git: Git<'_>, remote: &str, commit: &str, branch: &str) -> Result<Push, RepositoryError> {
    send(git, remote, commit, branch, None).await
}

/// Moves the remote's branch forward, but only from exactly `from`. A plain push would also succeed on a branch that
/// has been reset to an earlier commit, and would undo that reset.
pub async fn advance(git: Git<'_>, remote: &str, branch: &str, from: &str, to: &str) -> Result<Push, RepositoryError> {
    if !git.contains(to, from).await? {
        return Err(failed(why::candidate_lacks_base()));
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
    // The push failed before git reported on any ref. If the remote can be read and a dry run fails in the same way,
    // the account may not write there.
    let git = git.with_short_limit();
    let dry_run = [&PUSH[..], &["--dry-run", "--", remote, &refspec]].concat();
    let is_denied = git.output(&["ls-remote", "--", remote, "HEAD"]).await?.status.success()
        && outcome(&git.output(&dry_run).await?).is_none();
    Err(if is_denied { RepositoryError::Refused(error_message(&output)) } else { failed(error_message(&output)) })
}

/// Pushes to the branch of someone else's pull request. A fork's URL is that of the [`base_remote`] with the fork's
/// `owner/name`.
pub async fn push_to_theirs(
    git: Git<'_>,
    project: &Project,
    theirs: &TheirPullRequest,
    commit: &str,
) -> Result<Push, RepositoryError> {
    let base_remote = base_remote(git, project).await?;
    let Some(fork) = &theirs.fork else { return push(git, &base_remote, commit, &theirs.branch).await };
    let url = url(git, &base_remote).await?;
    let (site, _) = split(&url).ok_or_else(|| RepositoryError::Refused(why::fork_has_no_url()))?;
    // The URL may hold a token, so it is passed in the environment and not as an argument.
    let remote = "concierge-fork";
    let refspec = format!("{commit}:refs/heads/{}", theirs.branch);
    let named = format!("--config-env=remote.{remote}.url=CONCIERGE_FORK");
    let mut command = git.command(&[&[named.as_str()], &PUSH[..], &["--", remote, &refspec]].concat()).await?;
    let output = git.execute(command.env("CONCIERGE_FORK", format!("{site}{fork}.git")), &[]).await?;
    outcome(&output).unwrap_or_else(|| Err(failed(error_message(&output))))
}

/// Reads a push's outcome from the porcelain line of its ref. Returns `None` if the push failed without such a line.
fn outcome(output: &Output) -> Option<Result<Push, RepositoryError>> {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let printed = stdout_text(output);
    let from_remote: Vec<_> = stderr.lines().filter_map(|line| line.strip_prefix("remote:")).collect();
    if output.status.success() {
        let mut words = from_remote.iter().flat_map(|line| line.split_whitespace());
        let link = words.find(|word| word.starts_with("https://") || word.starts_with("http://"));
        return Some(Ok(Push::Done(link.map(without_credentials))));
    }
    let report = printed.lines().find_map(|line| line.strip_prefix("!\t"))?.split_once('\t')?.1;
    let (summary, reason) = report.split_once(" (").unwrap_or((report, ""));
    Some(match summary {
        "[rejected]" => Ok(Push::Behind),
        // No worker can mend this, except by dropping the change that it was asked for.
        "[remote rejected]" if reason.starts_with(WORKFLOW_REFUSED) => {
            Err(RepositoryError::Refused(why::push_needs_workflow_permission(redact_stderr(report))))
        }
        "[remote rejected]" if !NOT_WRITTEN.iter().any(|start| reason.starts_with(start)) => {
            Ok(Push::Declined(redact_stderr(&format!("{report} {}", from_remote.join(" ")))))
        }
        _ => Err(failed(error_message(output))),
    })
}

#[cfg(test)]
mod tests {
    #[cfg(unix)]
    #[test]
    fn a_refused_workflow_is_for_the_operator_and_names_the_permission() {
        use std::os::unix::process::ExitStatusExt;

        use super::{Output, Push, RepositoryError, outcome};

        let rejected = |reason: &str| {
            let stdout = format!("To github.com:me/site\n!\tabc:refs/heads/x\t[remote rejected] ({reason})\nDone\n");
            outcome(&Output { status: ExitStatusExt::from_raw(256), stdout: stdout.into(), stderr: Vec::new() })
        };
        let reason = "refusing to allow an OAuth App to create or update workflow `.github/workflows/ci.yml`";
        let Some(Err(RepositoryError::Refused(why))) = rejected(reason) else { panic!("a worker would get it") };
        assert!(why.english().contains("the scope `workflow`"), "{why:?}");
        assert!(matches!(rejected("pre-receive hook declined"), Some(Ok(Push::Declined(_)))));
    }

    #[test]
    fn a_url_ends_in_its_owner_and_name() {
        for url in ["https://t@host/me/site.git", "git@host:me/site.git", "ssh://git@host:22/me/site/", "/srv/me/site"]
        {
            assert_eq!(super::split(url).map(|(_, name)| name), Some("me/site"), "{url}");
        }
    }
}
