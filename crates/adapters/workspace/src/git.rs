//! The `git` program, outside the sandbox. It runs only in the operator's repository, and in a clone that no worker
//! has had yet.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use concierge_ports::outbound::repositories::RepositoryError;
use tokio::process::Command;

/// A hooks path may lead into the files that were checked out, which a worker may have committed.
const INERT: [&str; 6] =
    ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false"];
/// With these inherited, git would work on another repository.
const REDIRECTS: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];
/// Writes the one ref that it is given, whatever the operator's settings say.
pub const FETCH: [&str; 6] =
    ["fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune", "--refmap="];

#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub directory: &'a Path,
    pub limit: Duration,
}

pub fn failed(why: impl ToString) -> RepositoryError {
    RepositoryError::Failed(why.to_string())
}

/// What a worker says of a commit goes into commands, so it must be nothing but an object's name.
pub fn is_commit_name(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.chars().all(|letter| letter.is_ascii_hexdigit())
}

impl Git<'_> {
    pub async fn output(self, args: &[impl AsRef<OsStr>]) -> Result<Output, RepositoryError> {
        let mut git = Command::new("git");
        git.arg("-C").arg(self.directory).args(INERT).args(args).env("GIT_TERMINAL_PROMPT", "0");
        // A folder inside a repository is not that repository.
        git.envs(self.directory.parent().map(|parent| ("GIT_CEILING_DIRECTORIES", parent)));
        REDIRECTS.iter().fold(&mut git, |git, name| git.env_remove(name)).stdin(Stdio::null()).kill_on_drop(true);
        let output =
            tokio::time::timeout(self.limit, git.output()).await.map_err(|_| failed("git did not end in time"))?;
        output.map_err(|error| RepositoryError::Unusable(format!("git cannot be run: {error}")))
    }

    /// What it printed, or `None` if it failed.
    pub async fn ask(self, args: &[&str]) -> Result<Option<String>, RepositoryError> {
        let output = self.output(args).await?;
        Ok(output.status.success().then(|| printed(&output)))
    }

    pub async fn run(self, args: &[impl AsRef<OsStr>]) -> Result<String, RepositoryError> {
        let output = self.output(args).await?;
        if output.status.success() { Ok(printed(&output)) } else { Err(failed(complaint(&output))) }
    }

    /// As `run`, for a command that fails when a remote is away.
    pub async fn ask_origin(self, args: &[&str]) -> Result<String, RepositoryError> {
        self.run(args).await.map_err(|error| match error {
            RepositoryError::Failed(why) => RepositoryError::Unreachable(why),
            other => other,
        })
    }

    pub async fn commit(self, name: &str) -> Result<Option<String>, RepositoryError> {
        self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).await
    }

    /// Brings a branch of `origin` to a ref of ours and returns that, or `None` if there is no such branch.
    pub async fn fetch(self, branch: &str) -> Result<Option<String>, RepositoryError> {
        let (theirs, ours) = (format!("refs/heads/{branch}"), format!("refs/concierge/origin/{branch}"));
        let listed = self.ask_origin(&["ls-remote", "origin", &theirs]).await?;
        let Some(tip) = listed.lines().find_map(|line| line.strip_suffix(&theirs)?.strip_suffix('\t')) else {
            return Ok(None);
        };
        let refspec = format!("+{theirs}:{ours}");
        let fetched = self.ask_origin(&[&FETCH[..], &["origin", &refspec]].concat()).await;
        // Another Ticket may have fetched the same branch at the same moment.
        if self.commit(&ours).await?.as_deref() != Some(tip) {
            fetched?;
        }
        Ok(Some(ours))
    }
}

pub fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

/// A remote's URL may hold a token, so words with a user in a URL are left out.
pub fn complaint(output: &Output) -> String {
    let said = String::from_utf8_lossy(&output.stderr);
    let words =
        said.split_whitespace().map(|word| if word.contains("://") && word.contains('@') { "[remote]" } else { word });
    format!("git says: {}", words.take(80).collect::<Vec<_>>().join(" "))
}
