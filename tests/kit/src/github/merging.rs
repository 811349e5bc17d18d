//! Merging pull requests, in a real bare repository and under a branch's rules.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::GitHubMock;
use super::serve::Answer;
use super::state::{Issue, Kind, Pull, Rules, State};

impl GitHubMock {
    /// Gives the repository's branches the commits that they have in that bare repository, and merges there.
    pub fn back_with(&self, repository: &str, bare: &Path) {
        let state = &mut self.shared().state;
        let id = state.repository(repository);
        state.repositories[id].git_dir = Some(bare.into());
    }

    /// As [`Self::back_with`], for a fork.
    pub fn fork(&self, repository: &str, bare: &Path) {
        self.back_with(repository, bare);
        let state = &mut self.shared().state;
        let id = state.repository(repository);
        state.repositories[id].is_fork = true;
    }

    pub fn protect(&self, repository: &str, rules: Rules) {
        let state = &mut self.shared().state;
        let id = state.repository(repository);
        state.repositories[id].rules = rules;
    }
}

pub fn git(git_dir: &Path, args: &[&str]) -> Option<String> {
    let identity = ["-c", "user.name=GitHub", "-c", "user.email=noreply@github.com"];
    let output = Command::new("git").arg("--git-dir").arg(git_dir).args(identity).args(args).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

impl State {
    pub fn git(&self, issue: &Issue, args: &[&str]) -> Option<String> {
        git(self.repositories[issue.repository].git_dir.as_ref()?, args)
    }

    pub fn commit_of(&self, issue: &Issue, branch: &str) -> Option<String> {
        self.git(issue, &["rev-parse", "--verify", &format!("refs/heads/{branch}")])
    }

    /// Has `refs/pull/N/head` follow the pull request's branch. That of a fork is copied when this is called.
    pub fn sync_head(&self, index: usize) -> Option<String> {
        let issue = &self.issues[index];
        let (pull, head) = (issue.pull.as_ref()?, format!("refs/pull/{}/head", issue.number));
        let branch = format!("refs/heads/{}", pull.branch);
        match pull.fork {
            None => self.git(issue, &["symbolic-ref", &head, &branch]),
            Some(fork) => self.git(
                issue,
                &["fetch", self.repositories[fork].git_dir.as_ref()?.to_str()?, &format!("+{branch}:{head}")],
            ),
        }
    }

    pub fn head_of(&self, issue: &Issue) -> Option<String> {
        self.git(issue, &["rev-parse", "--verify", &format!("refs/pull/{}/head", issue.number)])
    }

    /// The `mergeable_state`, and what an attempt to merge is told.
    pub fn obstacle(&self, issue: &Issue, Pull { base, .. }: &Pull) -> Option<(&'static str, String)> {
        let (rules, head) = (&self.repositories[issue.repository].rules, self.head_of(issue)?);
        let has_passed = |name: &&String| {
            let runs = self.check_runs.iter().filter(|run| run.commit == head && run.name == **name);
            runs.filter_map(|run| run.conclusion.as_deref()).eq(["success"])
        };
        let is_approved = issue.posts.iter().any(|post| post.kind == Kind::Review { state: "APPROVED".into() });
        Some(if self.git(issue, &["merge-tree", "--write-tree", base, &head]).is_none() {
            ("dirty", "Pull Request is not mergeable".into())
        } else if rules.is_strict && self.git(issue, &["merge-base", "--is-ancestor", base, &head]).is_none() {
            ("behind", "Head branch is out of date. Review and try the merge again.".into())
        } else if let Some(name) = rules.required_check.as_ref().filter(|name| !has_passed(name)) {
            ("blocked", format!("Required status check \"{name}\" is expected."))
        } else if rules.needs_approval && !is_approved {
            ("blocked", "At least 1 approving review is required by reviewers with write access.".into())
        } else if rules.needs_signatures {
            ("blocked", "Commits must have verified signatures.".into())
        } else if rules.needs_resolved_threads && issue.posts.iter().any(|it| matches!(it.kind, Kind::Inline { .. })) {
            ("blocked", "A conversation must be resolved before this pull request can be merged.".into())
        } else if rules.restricts_updates {
            ("blocked", "Cannot update this protected ref.".into())
        } else {
            return None;
        })
    }

    /// The `mergeable_state` where no rule is in the way. A run with no job does not count for it.
    pub fn unhindered(&self, issue: &Issue) -> &'static str {
        let head = self.head_of(issue).unwrap_or_default();
        let runs = self.check_runs.iter().chain(&self.statuses);
        let mut runs = runs.filter(|run| run.commit == head && run.jobless_run_of.is_none());
        if runs.all(|run| matches!(run.conclusion.as_deref(), Some("success" | "neutral" | "skipped"))) {
            "clean"
        } else {
            "unstable"
        }
    }

    /// The plain merge, which takes neither a stack nor a branch with a merge queue.
    pub fn merge_at_once(&mut self, index: usize, input: &Value) -> Option<Answer> {
        let issue = &self.issues[index];
        if self.repositories[issue.repository].rules.has_merge_queue {
            return Some(Answer::error(405, "Changes must be made through the merge queue"));
        }
        if !issue.pull.as_ref()?.stack.is_empty() {
            return Some(Answer::error(403, "Merging stacked pull requests via this endpoint is not supported."));
        }
        self.merge(index, input)
    }

    pub fn merge(&mut self, index: usize, input: &Value) -> Option<Answer> {
        let issue = &self.issues[index];
        let (pull, method) = (issue.pull.as_ref()?, input["merge_method"].as_str().unwrap_or("merge"));
        let (head, base) = (self.head_of(issue)?, self.commit_of(issue, &pull.base)?);
        if issue.closed_at.is_some() {
            return Some(Answer::error(405, "Pull Request is not mergeable"));
        }
        if input["sha"].as_str().is_some_and(|sha| sha != head) {
            return Some(Answer::error(409, "Head branch was modified. Review and try the merge again."));
        }
        if method == "squash" && self.repositories[issue.repository].rules.forbids_squash {
            return Some(Answer::error(405, "Squash merges are not allowed on this repository."));
        }
        if let Some((_, message)) = self.obstacle(issue, pull) {
            return Some(Answer::error(405, &message));
        }
        let (files, title) = (
            self.git(issue, &["merge-tree", "--write-tree", &base, &head])?,
            format!("{} (#{})", issue.title, issue.number),
        );
        let parents = if method == "merge" { &["-p", &base, "-p", &head][..] } else { &["-p", &base] };
        let sha = self.git(issue, &[&["commit-tree", &files, "-m", &title], parents].concat())?;
        self.git(issue, &["update-ref", &format!("refs/heads/{}", pull.base), &sha, &base])?;

        self.issues[index].closed_at = Some(self.now());
        let pull = self.issues[index].pull.as_mut()?;
        (pull.is_merged, pull.merge_commit) = (true, Some(sha.clone()));
        self.post(index, Kind::Event { name: "closed", target: GitHubMock::ACCOUNT.into() }, GitHubMock::ACCOUNT, "");
        Some(Answer::new(200, json!({ "sha": sha, "merged": true, "message": "Pull Request successfully merged" })))
    }
}
