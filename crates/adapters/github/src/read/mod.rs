//! Reading one issue or pull request.

pub mod checks;
mod events;
mod items;
mod log;
mod theirs;

use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::ClosureOutcome;

pub use self::events::Frame;
use crate::api::{Api, Failure, Validator};
use crate::place::{ISSUE, PULL_REQUEST, Place};
use crate::wire::{ChangedFile, Comment, Issue, IssueEvent, PullRequest, Review};

/// Everything that has happened on a Thread. A notification has no actor and no text, so they are looked up here.
pub struct Conversation {
    issue: Issue,
    comments: Vec<Comment>,
    history: Vec<IssueEvent>,
    reviews: Vec<Review>,
    review_comments: Vec<Comment>,
    /// Set for somebody else's open pull request, on which work may be asked for.
    theirs: Option<PullRequest>,
    /// The pull request's diff. It is read only if a new item addresses us.
    files: Vec<ChangedFile>,
    /// The conversation is complete up to this time.
    pub read_at: Timestamp,
    /// While none of these shows a change, nothing is new. Empty if GitHub gave no ETag.
    pub validators: Vec<Validator>,
}

impl Conversation {
    /// Reads the Thread. Items from the time `from` on count as new.
    pub async fn fetch(api: &Api, place: &Place, from: Timestamp) -> Result<Self, Failure> {
        // The issue is read first, so that a change made while the lists are read shows in its validator.
        let answer = api.get(&place.as_issue("")).await?;
        let issue: Issue = answer.json()?;
        let mut validators = vec![answer.validator()];
        let comments = api.list(&place.as_issue("/comments"), &[]).await?.items;
        let history = api.list(&place.as_issue("/events"), &[]).await?.items;
        let (mut reviews, mut review_comments) = (Vec::new(), Vec::new());
        if issue.pull_request.is_some() {
            // The issue counts its comments, but not its reviews. Each inline comment comes with a review.
            let list = api.list(&place.as_pull("/reviews"), &[]).await?;
            reviews = list.items;
            validators.push(list.end);
            review_comments = api.list(&place.as_pull("/comments"), &[]).await?.items;
        }
        let validators = validators.into_iter().collect::<Option<_>>().unwrap_or_default();
        let (theirs, files, read_at) = (None, Vec::new(), answer.date);
        let mut read = Self { issue, comments, history, reviews, review_comments, theirs, files, read_at, validators };
        read.fetch_theirs(api, place, from).await.map(|()| read)
    }

    pub fn kind(&self) -> &'static str {
        if self.issue.pull_request.is_some() { PULL_REQUEST } else { ISSUE }
    }

    /// Where the Thread is now. A rename or a transfer changes that.
    pub fn place(&self) -> Option<Place> {
        Place::of_page(&self.issue.html_url)
    }

    /// How and when it ended, if it is a pull request that has.
    pub async fn ending(&self, api: &Api, place: &Place) -> Result<Option<(ClosureOutcome, Timestamp)>, Failure> {
        if self.kind() != PULL_REQUEST || self.issue.state != "closed" {
            return Ok(None);
        }
        let pull: PullRequest = api.get(&place.as_pull("")).await?.json()?;
        let is_merged = pull.merged.unwrap_or(pull.merged_at.is_some());
        let outcome = if is_merged { ClosureOutcome::Merged } else { ClosureOutcome::Closed };
        Ok((pull.state == "closed").then_some((outcome, pull.closed_at.unwrap_or(pull.updated_at).0)))
    }
}
