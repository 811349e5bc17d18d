//! Listing the Threads that changed in each repository, for a token that gets no notifications.

use concierge_ports::why;

use super::Poll;
use super::checkpoint::{Listing, NOTIFICATION_LAG};
use super::notifications::{OVERLAP, QUEUE_LIMIT, is_over};
use crate::api::Failure;
use crate::place::{ISSUE, PULL_REQUEST};
use crate::wire::{Issue, Notification, Repository, Subject, iso};

/// The reason given for a Thread that was found by listing its repository, and so has no notification.
pub const CHANGED: &str = "changed";
const PAGE_SIZE: usize = 100;

fn as_notification(repository: &str, issue: Issue) -> Notification {
    let kind = if issue.pull_request.is_some() { PULL_REQUEST } else { ISSUE };
    Notification {
        id: format!("{repository}#{}", issue.number),
        updated_at: issue.updated_at,
        reason: Some(CHANGED.into()),
        unread: true,
        subject: Subject { title: Some(issue.title), url: Some(issue.html_url), kind: Some(kind.into()) },
        repository: Some(Repository { full_name: repository.into(), default_branch: None }),
    }
}

impl Poll<'_> {
    pub(super) async fn list_repositories(&mut self) {
        let (api, mut known) = (self.api, std::mem::take(&mut self.checkpoint.repositories));
        if api.config.repositories.is_empty() {
            self.problems.push(why::github_needs_repositories());
        }
        let mut has_answered = false;
        for repository in &api.config.repositories {
            let mut listing =
                known.remove(repository).unwrap_or(Listing { listed_to: self.checkpoint.listed_to, validator: None });
            if self.may_continue() {
                match self.list_changes(repository, &mut listing).await {
                    Ok(()) => has_answered = true,
                    Err(failure) => self.note(repository, &failure),
                }
            }
            self.checkpoint.repositories.insert(repository.clone(), listing);
        }
        if has_answered {
            self.listed_to(self.now, None);
        }
    }

    /// A conditional request needs a URL that stays the same, so one request asks whether anything has changed.
    /// The changes are then read oldest first, from a time and not from a page, so that none can slip past.
    async fn list_changes(&mut self, repository: &str, listing: &mut Listing) -> Result<(), Failure> {
        let list = format!("repos/{repository}/issues?state=all&sort=updated");
        let latest = match &listing.validator {
            Some(validator) => self.api.revalidate(validator).await?,
            None => self.api.get(&format!("{list}&direction=desc")).await?,
        };
        self.now = latest.date;
        if latest.is_unchanged() {
            listing.listed_to = latest.date;
            return Ok(());
        }
        let newest = latest.json::<Vec<Issue>>()?.first().map(|issue| issue.updated_at.0);
        let (horizon, mut since, mut page) = (listing.listed_to - NOTIFICATION_LAG, listing.listed_to - OVERLAP, 1);
        while self.checkpoint.pending.len() < QUEUE_LIMIT && self.may_continue() {
            let answer = self
                .api
                .get(&format!("{list}&direction=asc&per_page={PAGE_SIZE}&page={page}&since={}", iso(since)))
                .await?;
            let issues: Vec<Issue> = answer.json()?;
            let last = issues.last().map(|issue| issue.updated_at.0).filter(|_| issues.len() == PAGE_SIZE);
            issues.into_iter().for_each(|issue| self.take(as_notification(repository, issue), answer.date, horizon));
            let Some(last) = last else {
                let validator = latest.validator().filter(|_| newest.is_none_or(|at| is_over(at, latest.date)));
                self.round.cursor = newest.map(iso).max(self.round.cursor.take());
                *listing = Listing { listed_to: latest.date, validator };
                break;
            };
            (since, page) = (last, if last > since { 1 } else { page + 1 });
            *listing = Listing { listed_to: listing.listed_to.max(last), validator: None };
        }
        Ok(())
    }
}
