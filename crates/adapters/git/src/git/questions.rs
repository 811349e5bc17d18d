//! Questions to which git may answer "no". Each tells that answer from a failure of git, which stays an error.

use std::process::Output;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use crate::git::{Git, error_message, failed, stdout_text};

/// The exit status with which most git commands say "no".
const NO: i32 = 1;
/// The exit status of `git remote` for a remote that does not exist.
const NO_SUCH_REMOTE: i32 = 2;

fn answer_in(output: &Output, no: i32) -> Result<Option<String>, RepositoryError> {
    match output.status.code() {
        Some(0) => Ok(Some(stdout_text(output))),
        Some(status) if status == no => Ok(None),
        _ => Err(failed(error_message(output))),
    }
}

impl Git<'_> {
    /// Returns git's standard output, or `None` if git says "no" with the exit status 1.
    pub async fn ask(self, args: &[&str]) -> Result<Option<String>, RepositoryError> {
        answer_in(&self.output(args).await?, NO)
    }

    pub async fn commit(self, name: &str) -> Result<Option<CommitId>, RepositoryError> {
        let peeled = format!("{name}^{{commit}}");
        match self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &peeled]).await {
            // Git has no quiet answer for an upstream or a reflog entry that does not exist.
            Err(_) if name.contains("@{") => Ok(None),
            found => Ok(found?.map(CommitId)),
        }
    }

    /// Whether a ref has exactly this full name.
    pub async fn has_ref(self, name: &str) -> Result<bool, RepositoryError> {
        Ok(self.ask(&["show-ref", "--verify", "--quiet", name]).await?.is_some())
    }

    /// Lists the URLs that a push to the remote goes to. The list is empty if there is no such remote.
    pub async fn push_urls(self, remote: &str) -> Result<Vec<String>, RepositoryError> {
        let output = self.output(&["remote", "get-url", "--push", "--all", "--", remote]).await?;
        Ok(answer_in(&output, NO_SUCH_REMOTE)?.unwrap_or_default().lines().map(Into::into).collect())
    }

    /// Returns the content of a file in a commit or a tree, or `None` if no file is at that path.
    pub async fn file(self, revision: &str, path: &str) -> Result<Option<Vec<u8>>, RepositoryError> {
        let name = format!("{revision}:{path}");
        let content = self.output(&["cat-file", "blob", &name]).await?;
        if content.status.success() {
            return Ok(Some(content.stdout));
        }
        if self.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &name]).await?.is_none() {
            return Ok(None);
        }
        let entry = self.run(&["--literal-pathspecs", "ls-tree", "--full-tree", revision, "--", path]).await?;
        let is_file = entry.split(' ').nth(1) == Some("blob");
        if is_file { Err(failed(error_message(&content))) } else { Ok(None) }
    }

    /// Runs `git merge-base`, and returns `None` if the commits share nothing. A commit that the repository does not
    /// have shares nothing with any other.
    pub async fn merge_base(self, options: &[&str], commits: &[&str]) -> Result<Option<String>, RepositoryError> {
        let error = match self.merge_base_of_present(options, commits).await {
            Err(error) => error,
            answer => return answer,
        };
        let mut present = Vec::new();
        for commit in commits {
            if self.commit(commit).await?.is_some() {
                present.push(*commit);
            }
        }
        if present.len() == commits.len() {
            return Err(error);
        }
        if present.first() != commits.first() {
            return Ok(None);
        }
        self.merge_base_of_present(options, &present).await
    }

    async fn merge_base_of_present(
        self,
        options: &[&str],
        commits: &[&str],
    ) -> Result<Option<String>, RepositoryError> {
        if commits.len() < 2 {
            return Ok(None);
        }
        let args = [&["merge-base"][..], options, &["--end-of-options"][..], commits].concat();
        let output = self.output(&args).await?;
        // An older git exits with 1 for a history that it cannot read, and only prints the error. A reflog may name
        // pruned commits, so such a line means nothing for `--fork-point`.
        let has_complained = String::from_utf8_lossy(&output.stderr).lines().any(|line| line.starts_with("error: "));
        if has_complained && !output.status.success() && !options.contains(&"--fork-point") {
            return Err(failed(error_message(&output)));
        }
        answer_in(&output, NO)
    }

    /// Whether `commit` is `tip` or among its ancestors.
    pub async fn contains(self, tip: &str, commit: &str) -> Result<bool, RepositoryError> {
        Ok(self.merge_base(&["--is-ancestor"], &[commit, tip]).await?.is_some())
    }

    /// Whether a ref is known to lead to the commit. A failure counts as "no", on which every caller keeps the work.
    pub async fn is_referenced(self, commit: &str) -> bool {
        self.run(&["for-each-ref", "--count=1", "--contains", commit]).await.is_ok_and(|found| !found.is_empty())
    }
}
