//! The `git` program, outside the sandbox. It runs only in the operator's repositories, and in ours that no worker
//! can write.

pub mod hooks;

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use concierge_ports::outbound::repositories::{CloneSite, RepositoryError};
use concierge_ports::text::clip_words;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

/// A hooks path may lead into the files that were checked out, which a worker may have committed.
pub const INERT: [&str; 6] =
    ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false"];
/// With these inherited, git would work on another repository.
const REDIRECTS: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];
/// Writes the one ref that it is given, whatever the operator's settings say.
pub const FETCH: [&str; 6] =
    ["fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune", "--refmap="];
/// Of what git complains of, this much is kept. A remote's hook may print without end.
const STDERR_BYTES: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub directory: &'a Path,
    pub limit: Duration,
}

pub fn failed(why: impl ToString) -> RepositoryError {
    RepositoryError::Failed(why.to_string())
}

pub fn out_of_reach(why: String) -> RepositoryError {
    RepositoryError::Unreachable(why)
}

pub fn unusable(why: impl ToString) -> RepositoryError {
    RepositoryError::Unusable(why.to_string())
}

/// What a worker says of a commit goes into commands, so it must be nothing but an object's name.
pub fn is_commit_name(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.chars().all(|letter| letter.is_ascii_hexdigit())
}

impl<'a> Git<'a> {
    /// In the project's repository.
    pub fn of(site: CloneSite<'a>) -> Self {
        Self { directory: site.project.path.as_ref(), limit: site.limit }
    }

    /// A command that runs no hook.
    pub async fn command(self, args: &[impl AsRef<OsStr>]) -> Result<Command, RepositoryError> {
        let options = hooks::switched_off(self, args.first().map(AsRef::as_ref)).await?;
        let mut git = self.program();
        git.args(options).args(args).env(hooks::OFF.0, hooks::OFF.1);
        Ok(git)
    }

    /// Git with the hooks of the config still on. It is for reading that config alone.
    pub fn program(self) -> Command {
        let mut git = Command::new("git");
        git.arg("-C").arg(self.directory).args(INERT).env("GIT_TERMINAL_PROMPT", "0");
        // What git prints is read, so it must not depend on the operator's language.
        git.env("LC_ALL", "C");
        // A folder inside a repository is not that repository.
        git.envs(self.directory.parent().map(|parent| ("GIT_CEILING_DIRECTORIES", parent)));
        REDIRECTS.iter().fold(&mut git, |git, name| git.env_remove(name)).kill_on_drop(true);
        git
    }

    pub async fn finish(self, git: &mut Command, input: &[u8]) -> Result<Output, RepositoryError> {
        self.finish_into(git, input, Stdio::piped()).await
    }

    /// For an output that is too large to hold.
    pub async fn finish_into(self, git: &mut Command, input: &[u8], stdout: Stdio) -> Result<Output, RepositoryError> {
        let started = git.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| unusable(format!("git cannot be run: {error}")))?;
        let (stdin, stderr) = (child.stdin.take(), child.stderr.take());
        // If git stops reading, its status says why.
        let write = async { stdin?.write_all(input).await.ok() };
        let listen = async {
            let (mut stderr, mut kept) = (stderr?, Vec::new());
            (&mut stderr).take(STDERR_BYTES).read_to_end(&mut kept).await.ok()?;
            tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.ok().map(|_| kept)
        };
        let ended = tokio::time::timeout(self.limit, async { tokio::join!(write, listen, child.wait_with_output()) });
        let (_, stderr, output) = ended.await.map_err(|_| failed("git did not end in time"))?;
        Ok(Output { stderr: stderr.unwrap_or_default(), ..output.map_err(failed)? })
    }

    pub async fn output(self, args: &[impl AsRef<OsStr>]) -> Result<Output, RepositoryError> {
        self.finish(&mut self.command(args).await?, &[]).await
    }

    /// All that it printed for these lines of input.
    pub async fn feed(self, args: &[&str], lines: &[impl AsRef<str>]) -> Result<Vec<u8>, RepositoryError> {
        let input: String = lines.iter().flat_map(|line| [line.as_ref(), "\n"]).collect();
        succeeded(self.finish(&mut self.command(args).await?, input.as_bytes()).await?)
    }

    /// The records of a command that ends each with a NUL.
    pub async fn records(self, args: &[impl AsRef<OsStr>]) -> Result<Vec<String>, RepositoryError> {
        Ok(records(&succeeded(self.output(args).await?)?))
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

    /// For a question that a remote answers at once. One that hangs would otherwise hold a slot for the whole limit.
    pub fn impatient(self) -> Self {
        Self { limit: self.limit.min(Duration::from_mins(1)), ..self }
    }

    pub async fn commit(self, name: &str) -> Result<Option<String>, RepositoryError> {
        self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).await
    }

    /// Whether `commit` is `tip` or among its ancestors.
    pub async fn contains(self, tip: &str, commit: &str) -> Result<bool, RepositoryError> {
        Ok(self.ask(&["merge-base", "--is-ancestor", "--end-of-options", commit, tip]).await?.is_some())
    }

    /// Whether a ref leads to the commit.
    pub async fn keeps(self, commit: &str) -> bool {
        self.run(&["for-each-ref", "--count=1", "--contains", commit]).await.is_ok_and(|found| !found.is_empty())
    }

    /// Brings a branch of `origin` to a ref of ours and returns that, or `None` if there is no such branch.
    pub async fn fetch(self, branch: &str) -> Result<Option<String>, RepositoryError> {
        self.fetch_from("origin", &format!("refs/heads/{branch}")).await
    }

    /// The same for any ref of any remote.
    pub async fn fetch_from(self, remote: &str, theirs: &str) -> Result<Option<String>, RepositoryError> {
        let ours = match theirs.strip_prefix("refs/heads/") {
            Some(branch) if remote == "origin" => format!("refs/concierge/origin/{branch}"),
            _ => format!("refs/concierge/remotes/{remote}/{}", theirs.trim_start_matches("refs/")),
        };
        let listed = self.impatient().ask_origin(&["ls-remote", "--", remote, theirs]).await?;
        let Some(tip) = listed.lines().find_map(|line| line.strip_suffix(theirs)?.strip_suffix('\t')) else {
            return Ok(None);
        };
        let refspec = format!("+{theirs}:{ours}");
        let fetched = self.ask_origin(&[&FETCH[..], &["--", remote, &refspec]].concat()).await;
        // Another Ticket may have fetched the same branch at the same moment.
        if self.commit(&ours).await?.as_deref() != Some(tip) {
            fetched?;
        }
        Ok(Some(ours))
    }

    /// The commit of a tag that `origin` has. Nothing is fetched.
    pub async fn origins_tag(self, name: &str) -> Result<Option<String>, RepositoryError> {
        let tag = format!("refs/tags/{name}");
        let listed = self.impatient().ask_origin(&["ls-remote", "origin", &tag, &format!("{tag}^{{}}")]).await?;
        Ok(listed.lines().last().and_then(|line| line.split('\t').next()).map(Into::into))
    }
}

pub fn succeeded(output: Output) -> Result<Vec<u8>, RepositoryError> {
    if output.status.success() { Ok(output.stdout) } else { Err(failed(complaint(&output))) }
}

pub fn records(printed: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(printed).split_terminator('\0').map(Into::into).collect()
}

pub fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

pub fn complaint(output: &Output) -> String {
    said(&String::from_utf8_lossy(&output.stderr))
}

/// A remote's URL may hold a token, so words with a user in a URL are left out.
pub fn said(said: &str) -> String {
    let words =
        said.split_whitespace().map(|word| if word.contains("://") && word.contains('@') { "[remote]" } else { word });
    format!("git says: {}", clip_words(&words.take(80).collect::<Vec<_>>().join(" "), 800))
}

/// A token may stand for the user as well as for the password.
pub fn without_credentials(url: &str) -> String {
    let parts = url.split_once("://").filter(|(scheme, _)| scheme.starts_with("http"));
    let Some((scheme, rest)) = parts else { return url.into() };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{}{path}", authority.rsplit('@').next().unwrap_or(authority))
}
