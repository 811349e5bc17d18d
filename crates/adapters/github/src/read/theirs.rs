//! Somebody else's pull request: where its commits are, and its diff.

use concierge_ports::records::checkout::TheirPullRequest;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::Remark;
use concierge_ports::text::clip;

use super::Conversation;
use super::items::is_us;
use crate::api::{Api, Failure};
use crate::names::is_repository;
use crate::place::Place;
use crate::wire::{ChangedFile, login_of};

/// The core keeps 8,000 characters of a remark, and the last 30 remarks.
const REMARK_CHARS: usize = 7_500;
const REMARKS: usize = 15;

impl Conversation {
    pub(super) async fn fetch_theirs(&mut self, api: &Api, place: &Place, from: Timestamp) -> Result<(), Failure> {
        let issue = &self.issue;
        if issue.pull_request.is_none() || issue.state != "open" || is_us(&api.config, issue.user.as_ref()) {
            return Ok(());
        }
        let is_wanted = self.items(&api.config).iter().any(|item| item.at >= from && item.addressed.is_some());
        self.theirs = Some(api.get(&place.as_pull("")).await?.json()?);
        if is_wanted {
            self.files = api.get(&place.as_pull("/files?per_page=100")).await?.json()?;
        }
        Ok(())
    }

    pub(super) fn their_pull_request(&self, is_review: bool) -> Option<TheirPullRequest> {
        let pull = self.theirs.as_ref()?;
        Some(TheirPullRequest {
            thread: Default::default(),
            head_ref: format!("refs/pull/{}/head", pull.number),
            branch: pull.head.name.clone(),
            base: pull.base.name.clone(),
            fork: pull.fork().map(Into::into),
            may_push: match pull.fork() {
                Some(fork) => pull.maintainer_can_modify && is_repository(fork),
                // A pull request may come from the default branch, as into a release branch. Only landing may write to
                // it.
                None => pull.head.repo.as_ref().is_some_and(|it| it.default_branch.as_ref() != Some(&pull.head.name)),
            },
            author: login_of(self.issue.user.as_ref()).map(Into::into),
            clone_url: format!("{}.git", pull.html_url.rsplit_once("/pull/")?.0),
            is_review,
        })
    }

    /// The diff as remarks, for a worker that has no clone. They are attributed to the pull request's author.
    pub(super) fn diff(&self) -> Vec<Remark> {
        let mut texts: Vec<String> = Vec::new();
        for ChangedFile { filename, patch } in &self.files {
            let part = clip(
                &format!("+++ {filename}\n{}\n", patch.as_deref().unwrap_or("(too large to show, or binary)")),
                REMARK_CHARS,
            );
            match texts.last_mut().filter(|last| last.len() + part.len() <= REMARK_CHARS) {
                Some(last) => last.push_str(&part),
                None => texts.push(format!("The pull request's diff:\n{part}")),
            }
        }
        if texts.len() > REMARKS {
            texts.splice(REMARKS - 1.., ["The rest of the diff is left out.".into()]);
        }
        let (author, at) = (login_of(self.issue.user.as_ref()), self.issue.created_at.0);
        texts.into_iter().map(|text| Remark { author: author.map(Into::into), text, at }).collect()
    }
}
