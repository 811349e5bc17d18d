//! Running `git` outside the sandbox. It runs only in the operator's repositories, and in our own that no worker can
//! write.

pub mod hooks;
mod questions;

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::records::ids::CommitId;
use concierge_ports::text::clip_words;
use concierge_ports::why::{self, Argument, Why};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

/// Options that keep git from starting other programs. A hooks path may point to checked-out files, which a worker may
/// have committed.
pub const SAFE_OPTIONS: [&str; 6] =
    ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false"];
/// Environment variables that would make git work on another repository, and so are not inherited.
const REDIRECTS: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];
/// A fetch that writes only the ref that it is given, whatever the operator's settings say.
pub const FETCH: [&str; 6] =
    ["fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune", "--refmap="];
/// How much of git's standard error is kept. A remote's hook may print without end.
const STDERR_BYTES: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub directory: &'a Path,
    pub limit: Duration,
}

pub fn failed(why: impl Argument) -> RepositoryError {
    RepositoryError::Failed(why.into_why())
}

pub fn unreachable_remote(why: Why) -> RepositoryError {
    RepositoryError::Unreachable(why)
}

pub fn unusable(why: Why) -> RepositoryError {
    RepositoryError::Unusable(why)
}

/// Whether the text is a full object id. A commit that a worker names goes into commands, so it must be nothing else.
pub fn is_commit_name(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.chars().all(|ch| ch.is_ascii_hexdigit())
}

impl<'a> Git<'a> {
    /// Runs git in the repository of the site's project.
    pub fn of(site: CloneSite<'a>) -> Self {
        Self { directory: site.project.path.as_ref(), limit: site.limit }
    }

    /// Builds a git command that runs no hook.
    pub async fn command(self, args: &[impl AsRef<OsStr>]) -> Result<Command, RepositoryError> {
        let name = args.iter().map(AsRef::as_ref).find(|word| *word != "--literal-pathspecs");
        let options = hooks::disabling_options(self, name).await?;
        let mut git = self.program();
        git.args(options).args(args).env(hooks::OFF.0, hooks::OFF.1);
        Ok(git)
    }

    /// Builds a git command in which the hooks defined in the config are still on. Use it only to read that config.
    pub fn program(self) -> Command {
        let mut git = Command::new("git");
        git.arg("-C").arg(self.directory).args(SAFE_OPTIONS).env("GIT_TERMINAL_PROMPT", "0");
        // Git can be set to refuse a bare repository that it finds by itself. We name this one, and git searches no
        // further. Unlike `--git-dir`, the setting keeps git's check of the repository's owner.
        if !self.directory.join(".git").exists() {
            git.args(["-c", "safe.bareRepository=all"]);
        }
        // We parse git's output, so it must not depend on the operator's language.
        git.env("LC_ALL", "C");
        // Git must not search upwards, or it would take a folder inside a repository for that repository.
        git.envs(self.directory.parent().map(|parent| ("GIT_CEILING_DIRECTORIES", parent)));
        REDIRECTS.iter().fold(&mut git, |git, name| git.env_remove(name)).kill_on_drop(true);
        git
    }

    pub async fn execute(self, git: &mut Command, input: &[u8]) -> Result<Output, RepositoryError> {
        self.execute_into(git, input, Stdio::piped()).await
    }

    /// Runs the command with its standard output sent to `stdout`, for an output that is too large to hold in memory.
    pub async fn execute_into(self, git: &mut Command, input: &[u8], stdout: Stdio) -> Result<Output, RepositoryError> {
        self.finish(spawn(git, stdout)?, input).await
    }

    /// Gives a running git its input, and waits for its end within the time limit.
    pub async fn finish(self, mut child: Child, input: &[u8]) -> Result<Output, RepositoryError> {
        let stdin = child.stdin.take();
        let stderr = child.stderr.take();
        // A failed write is ignored. If git stops reading, its exit status says why.
        let write = async { stdin?.write_all(input).await.ok() };
        let listen = async {
            let mut stderr = stderr?;
            let mut kept = Vec::new();
            (&mut stderr).take(STDERR_BYTES).read_to_end(&mut kept).await.ok()?;
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.ok().map(|_| kept)
        };
        let ended = tokio::time::timeout(self.limit, async { tokio::join!(write, listen, child.wait_with_output()) });
        let (_, stderr, output) = ended.await.map_err(|_| failed(why::git_timed_out()))?;
        Ok(Output { stderr: stderr.unwrap_or_default(), ..output.map_err(failed)? })
    }

    pub async fn output(self, args: &[impl AsRef<OsStr>]) -> Result<Output, RepositoryError> {
        self.execute(&mut self.command(args).await?, &[]).await
    }

    /// Runs git with these lines as its input, and returns its standard output.
    pub async fn run_with_lines(self, args: &[&str], lines: &[impl AsRef<str>]) -> Result<Vec<u8>, RepositoryError> {
        let input: String = lines.iter().flat_map(|line| [line.as_ref(), "\n"]).collect();
        require_success(self.execute(&mut self.command(args).await?, input.as_bytes()).await?)
    }

    /// Runs a git command that ends each record with a NUL, and returns the records.
    pub async fn records(self, args: &[impl AsRef<OsStr>]) -> Result<Vec<String>, RepositoryError> {
        Ok(records(&require_success(self.output(args).await?)?))
    }

    pub async fn run(self, args: &[impl AsRef<OsStr>]) -> Result<String, RepositoryError> {
        let output = self.output(args).await?;
        if output.status.success() { Ok(stdout_text(&output)) } else { Err(failed(error_message(&output))) }
    }

    /// Runs a git command that contacts a remote. A failure is reported as `Unreachable`.
    pub async fn run_remote(self, args: &[&str]) -> Result<String, RepositoryError> {
        self.run(args).await.map_err(|error| match error {
            RepositoryError::Failed(why) => RepositoryError::Unreachable(why),
            other => other,
        })
    }

    /// Limits a command to one minute, for a request that a remote answers at once. A remote that hangs would otherwise
    /// hold a slot for the whole time limit.
    pub fn with_short_limit(self) -> Self {
        Self { limit: self.limit.min(Duration::from_mins(1)), ..self }
    }

    /// Returns the id of the commit's tree.
    pub async fn tree(self, commit: &str) -> Result<String, RepositoryError> {
        self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{commit}^{{tree}}")]).await
    }

    /// Lists the paths at which two commits or trees differ. A renamed file is listed under both of its paths.
    pub async fn differing_paths(self, from: &str, to: &str) -> Result<Vec<String>, RepositoryError> {
        self.records(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]).await
    }

    /// Fetches a branch of `origin` into a ref under `refs/concierge/`, and returns that ref. Returns `None` if there
    /// is no such branch.
    pub async fn fetch(self, branch: &str) -> Result<Option<String>, RepositoryError> {
        self.fetch_from("origin", &format!("refs/heads/{branch}")).await
    }

    /// Fetches as [`Self::fetch`] does, for any ref of any remote.
    pub async fn fetch_from(self, remote: &str, theirs: &str) -> Result<Option<String>, RepositoryError> {
        let ours = match theirs.strip_prefix("refs/heads/") {
            Some(branch) if remote == "origin" => format!("refs/concierge/origin/{branch}"),
            _ => format!("refs/concierge/remotes/{remote}/{}", theirs.trim_start_matches("refs/")),
        };
        let listed = self.with_short_limit().run_remote(&["ls-remote", "--", remote, theirs]).await?;
        let Some(tip) = listed.lines().find_map(|line| line.strip_suffix(theirs)?.strip_suffix('\t')) else {
            return Ok(None);
        };
        let refspec = format!("+{theirs}:{ours}");
        let fetched = self.run_remote(&[&FETCH[..], &["--", remote, &refspec]].concat()).await;
        // A failed fetch is fine if the ref is right, since another Ticket may have fetched the same branch at the same
        // moment.
        if self.commit(&ours).await?.as_deref() != Some(tip) {
            fetched?;
        }
        Ok(Some(ours))
    }

    /// Returns the commit of a tag on `origin`, without fetching it.
    pub async fn remote_tag(self, name: &str) -> Result<Option<CommitId>, RepositoryError> {
        let tag = format!("refs/tags/{name}");
        let listed = self.with_short_limit().run_remote(&["ls-remote", "origin", &tag, &format!("{tag}^{{}}")]).await?;
        Ok(listed.lines().last().and_then(|line| line.split('\t').next()).map(Into::into))
    }
}

pub fn spawn(git: &mut Command, stdout: Stdio) -> Result<Child, RepositoryError> {
    let started = git.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped()).spawn();
    started.map_err(|error| unusable(why::git_cannot_run(error)))
}

pub fn require_success(output: Output) -> Result<Vec<u8>, RepositoryError> {
    if output.status.success() { Ok(output.stdout) } else { Err(failed(error_message(&output))) }
}

pub fn records(printed: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(printed).split_terminator('\0').map(Into::into).collect()
}

pub fn stdout_text(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

pub fn error_message(output: &Output) -> Why {
    redact_stderr(&String::from_utf8_lossy(&output.stderr))
}

/// Shortens git's standard error into a message. It leaves out each URL that has a user part, since that may be a
/// token.
pub fn redact_stderr(stderr: &str) -> Why {
    let words = stderr
        .split_whitespace()
        .map(|word| if word.contains("://") && word.contains('@') { "[remote]" } else { word });
    why::git_says(clip_words(&words.take(80).collect::<Vec<_>>().join(" "), 800))
}

/// Removes both the user and the password from an HTTP URL, since either may be a token.
pub fn without_credentials(url: &str) -> String {
    let parts = url.split_once("://").filter(|(scheme, _)| scheme.starts_with("http"));
    let Some((scheme, rest)) = parts else { return url.into() };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{}{path}", authority.rsplit('@').next().unwrap_or(authority))
}
