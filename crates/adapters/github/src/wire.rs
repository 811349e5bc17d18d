//! The parts of GitHub's answers that we read.

use concierge_ports::records::ids::CommitId;
use concierge_ports::records::time::Timestamp;
use serde::{Deserialize, Deserializer};

/// A time in an answer. GitHub gives whole seconds.
#[derive(Clone, Copy, Debug)]
pub struct Time(pub Timestamp);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let time: jiff::Timestamp = String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)?;
        Ok(Self(Timestamp(time.as_millisecond())))
    }
}

/// The start of that second.
pub fn whole_second(time: Timestamp) -> Timestamp {
    Timestamp(time.0 - time.0.rem_euclid(1000))
}

/// `YYYY-MM-DDTHH:MM:SSZ`.
pub fn iso(time: Timestamp) -> String {
    jiff::Timestamp::from_millisecond(whole_second(time).0.max(0)).unwrap_or_default().to_string()
}

fn null_as_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

#[derive(Clone, Debug, Deserialize)]
pub struct User {
    pub login: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

/// The user's login. GitHub shows every deleted account as `ghost`, which counts as no login.
pub fn login_of(user: Option<&User>) -> Option<&str> {
    user.map(|user| user.login.as_str()).filter(|login| !login.is_empty() && !login.eq_ignore_ascii_case("ghost"))
}

/// Nearly every field is optional, so that one odd notification cannot make the whole list unreadable.
#[derive(Debug, Deserialize)]
pub struct Notification {
    pub id: String,
    pub updated_at: Time,
    pub reason: Option<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub unread: bool,
    #[serde(default, deserialize_with = "null_as_default")]
    pub subject: Subject,
    pub repository: Option<Repository>,
}

#[derive(Debug, Default, Deserialize)]
pub struct Subject {
    pub title: Option<String>,
    pub url: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Repository {
    pub full_name: String,
    /// Missing from notifications.
    #[serde(default, skip_serializing)]
    pub default_branch: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct RepositoryDetail {
    pub full_name: String,
    pub fork: bool,
}

/// A comment or a review.
#[derive(Debug, Deserialize)]
pub struct Posted {
    pub id: u64,
    #[serde(default, deserialize_with = "null_as_default")]
    pub body: String,
    pub user: Option<User>,
}

#[derive(Debug, Deserialize)]
pub struct ChangedFile {
    pub filename: String,
    /// Missing for a binary or a very large change.
    pub patch: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Issue {
    pub id: u64,
    pub number: u64,
    pub updated_at: Time,
    pub title: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub body: String,
    pub user: Option<User>,
    pub state: String,
    pub html_url: String,
    pub created_at: Time,
    pub pull_request: Option<serde::de::IgnoredAny>,
}

/// A comment in the conversation or, with a `path`, on the changes.
#[derive(Debug, Deserialize)]
pub struct Comment {
    pub id: u64,
    #[serde(default, deserialize_with = "null_as_default")]
    pub body: String,
    pub user: Option<User>,
    pub html_url: String,
    pub created_at: Time,
    pub updated_at: Time,
    pub pull_request_review_id: Option<u64>,
    pub in_reply_to_id: Option<u64>,
    pub path: Option<String>,
    pub line: Option<u64>,
    pub original_line: Option<u64>,
}

#[derive(Debug, Deserialize)]
pub struct Review {
    pub id: u64,
    #[serde(default, deserialize_with = "null_as_default")]
    pub body: String,
    pub user: Option<User>,
    pub state: String,
    pub html_url: String,
    /// Unset while it is a draft.
    pub submitted_at: Option<Time>,
}

#[derive(Debug, Deserialize)]
pub struct IssueEvent {
    pub id: u64,
    pub event: String,
    pub created_at: Time,
    /// Not always who acted: for a mention or an assignment, this can be the person mentioned or assigned.
    pub actor: Option<User>,
    pub assigner: Option<User>,
    pub assignee: Option<User>,
    pub review_requester: Option<User>,
    pub requested_reviewer: Option<User>,
}

#[derive(Debug, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub state: String,
    pub html_url: String,
    /// Missing from lists.
    pub merged: Option<bool>,
    pub merged_at: Option<Time>,
    pub closed_at: Option<Time>,
    pub updated_at: Time,
    pub head: Branch,
    pub base: Branch,
    /// Missing from lists, and null until GitHub has worked it out.
    pub mergeable: Option<bool>,
    #[serde(default)]
    pub maintainer_can_modify: bool,
}

impl PullRequest {
    /// The repository that has the pull request's branch, if that is a fork. Unset for a deleted fork.
    pub fn fork(&self) -> Option<&str> {
        (self.head.repo != self.base.repo).then(|| self.head.repo.as_ref().map_or("", |repo| &repo.full_name))
    }
}

#[derive(Debug, Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    pub sha: CommitId,
    pub repo: Option<Repository>,
}

#[derive(Debug, Deserialize)]
pub struct CheckRuns {
    pub check_runs: Vec<CheckRun>,
}

#[derive(Debug, Deserialize)]
pub struct CheckRun {
    pub id: u64,
    pub app: Option<App>,
    pub check_suite: Option<CheckSuite>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub name: String,
    pub status: String,
    pub conclusion: Option<String>,
    /// A run of a workflow has only the time of its last change.
    #[serde(alias = "updated_at")]
    pub completed_at: Option<Time>,
    pub html_url: Option<String>,
    /// A job or a workflow run is read as a check run too, but has no output.
    #[serde(default)]
    pub output: CheckOutput,
}

#[derive(Deserialize)]
pub struct WorkflowRuns {
    pub workflow_runs: Vec<WorkflowRun>,
}

#[derive(Deserialize)]
pub struct WorkflowRun {
    #[serde(flatten)]
    pub run: CheckRun,
    pub workflow_id: u64,
    pub event: String,
    /// The workflow's file.
    pub path: String,
    pub check_suite_id: Option<u64>,
}

#[derive(Debug, Deserialize)]
pub struct CheckSuite {
    pub id: u64,
}

#[derive(Deserialize)]
pub struct Jobs {
    pub jobs: Vec<CheckRun>,
}

#[derive(Debug, Default, Deserialize)]
pub struct CheckOutput {
    pub title: Option<String>,
    pub summary: Option<String>,
    pub text: Option<String>,
    #[serde(default)]
    pub annotations_count: u64,
}

#[derive(Debug, Deserialize)]
pub struct App {
    pub slug: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Annotation {
    pub path: String,
    pub start_line: u64,
    pub annotation_level: Option<String>,
    pub message: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct CombinedStatus {
    /// The latest status of each context.
    pub statuses: Vec<CommitStatus>,
}

#[derive(Debug, Deserialize)]
pub struct CommitStatus {
    pub context: String,
    pub state: String,
    pub description: Option<String>,
    pub target_url: Option<String>,
    pub updated_at: Time,
}
