//! The pull requests of a kind of Source that hosts repositories.

use async_trait::async_trait;

use crate::records::channel::SendFailure;
use crate::records::landing::LandAs;
use crate::records::source::Access;
use crate::why::Why;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewPullRequest {
    /// `owner/name`.
    pub repository: String,
    pub branch: String,
    pub base: String,
    pub title: String,
    pub body: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenedPullRequest {
    /// Its Thread's key, without the Source's prefix.
    pub thread: String,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub new: NewPullRequest,
    /// The `owner/name` that the URL of `origin` ends in. The branch is there if that is a fork of the repository.
    pub origin: Option<String>,
    pub is_draft: bool,
    /// The address of the request that it answers, if that came through this Source.
    pub answers: Option<serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PullRequestState {
    /// With its last commit, and the name of the branch to which it goes.
    Open {
        head: String,
        base: String,
        mergeability: Mergeability,
        can_rebase: bool,
    },
    /// With the last commit that it had then, and the one that the base got.
    Merged {
        head: String,
        commit: Option<String>,
    },
    Closed,
}

/// What the forge's rules say of merging a pull request now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mergeability {
    Allowed,
    /// The base has to be merged into its branch first.
    NeedsBase,
    /// With a sentence for the operator.
    Forbidden(Why),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MergeRequest<'a> {
    /// The pull request's Thread, without the Source's prefix.
    pub thread: &'a str,
    /// It is merged only if this is its last commit.
    pub head: &'a str,
    pub method: LandAs,
}

/// A `thread` is without the Source's prefix. Every call may be repeated.
#[async_trait]
pub trait Forge: Send + Sync {
    /// Returns the pull request that the branch has already, in any state, rather than opening a second.
    async fn propose(&self, access: &Access, proposal: &Proposal) -> Result<OpenedPullRequest, SendFailure>;
    /// Closes the branch's pull request, and returns it if there is any.
    async fn withdraw(&self, access: &Access, proposal: &Proposal) -> Result<Option<OpenedPullRequest>, SendFailure>;
    async fn pull_request_state(&self, access: &Access, thread: &str) -> Result<PullRequestState, SendFailure>;
    /// Returns the base's new commit, or else the words with which the forge refuses for now.
    async fn merge_pull_request(
        &self,
        access: &Access,
        request: &MergeRequest<'_>,
    ) -> Result<Result<String, Why>, SendFailure>;
}
