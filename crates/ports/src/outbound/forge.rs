//! The pull requests of a kind of Source that hosts repositories.

use std::time::Duration;

use async_trait::async_trait;

use crate::records::channel::SendFailure;
use crate::records::ids::CommitId;
use crate::records::landing::LandAs;
use crate::records::source::Access;
use crate::why::Why;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewPullRequest {
    /// The repository, as `owner/name`.
    pub repository: String,
    pub branch: String,
    pub base: String,
    pub title: String,
    pub body: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenedPullRequest {
    /// The key of the pull request's Thread, without the Source's prefix.
    pub thread: String,
    pub url: String,
    /// Whether it answers an issue that its merge will not close.
    pub leaves_issue_open: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub new: NewPullRequest,
    /// The `owner/name` that the URL of `origin` ends in. If that is a fork of the repository, the branch is in the
    /// fork.
    pub origin: Option<String>,
    pub is_draft: bool,
    /// The address of the request that the pull request answers, if that request came through this Source.
    pub answers: Option<serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PullRequestState {
    /// `head` is the pull request's last commit, and `base` is the name of the branch that it targets.
    Open {
        head: CommitId,
        base: String,
        mergeability: Mergeability,
        can_rebase: bool,
        /// How long ago it was taken out of the forge's own merge queue, if it has got no commit since.
        dequeued_ago: Option<Duration>,
    },
    /// `head` is the pull request's last commit when it was merged, and `commit` is the commit that the base got.
    Merged {
        head: CommitId,
        commit: Option<CommitId>,
    },
    Closed,
}

/// What the forge's rules say of merging a pull request now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mergeability {
    Allowed,
    /// The base has to be merged into the pull request's branch first.
    NeedsBase,
    /// The forge forbids the merge. The reason is shown to the operator.
    Forbidden(Why),
    /// It is in the forge's own merge queue.
    Queued,
}

/// What the forge answers when it is asked to merge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MergeAnswer {
    /// It holds the base's new commit.
    Merged(CommitId),
    /// The forge will merge it later, as through its own merge queue.
    Accepted,
    /// The forge refuses for now, with this message.
    Refused(Why),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MergeRequest<'a> {
    /// The pull request's Thread, without the Source's prefix.
    pub thread: &'a str,
    /// The pull request is merged only if this is still its last commit.
    pub head: &'a CommitId,
    pub method: LandAs,
}

/// Each `thread` is a key without the Source's prefix. Every call may be repeated.
#[async_trait]
pub trait Forge: Send + Sync {
    /// Opens a pull request. If the branch already has one, in any state, it returns that one instead.
    async fn propose(&self, access: &Access, proposal: &Proposal) -> Result<OpenedPullRequest, SendFailure>;
    /// Closes the branch's pull request, and returns it if there is any.
    async fn withdraw(&self, access: &Access, proposal: &Proposal) -> Result<Option<OpenedPullRequest>, SendFailure>;
    async fn pull_request_state(&self, access: &Access, thread: &str) -> Result<PullRequestState, SendFailure>;
    /// Merges a pull request, and never another one with it.
    async fn merge_pull_request(&self, access: &Access, request: &MergeRequest<'_>)
    -> Result<MergeAnswer, SendFailure>;
}
