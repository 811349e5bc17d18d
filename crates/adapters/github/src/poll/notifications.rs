//! Listing the Threads that changed.

use std::time::Duration;

use concierge_ports::records::time::Timestamp;
use concierge_ports::text::clip_words;
use concierge_ports::why;
use reqwest::header::IF_MODIFIED_SINCE;

use super::Poll;
use super::checkpoint::{Pending, Sweep};
use crate::api::{Answer, Failure, LONGEST_WAIT};
use crate::wire::{Notification, iso, whole_second};

/// How far back each listing reaches, because a notification can appear with a time that is already past.
pub const OVERLAP: Duration = Duration::from_secs(5 * 60);
/// With this many Threads unread, further pages wait.
pub const QUEUE_LIMIT: usize = 500;
/// How many handled notifications are remembered. Forgetting one only makes us read its Thread again.
const TAKEN_LIMIT: usize = 1000;
const ROUND_PAGES: usize = 100;
const TITLE_CHARS: usize = 256;

impl Poll<'_> {
    /// The list has the newest first, so a change during a pass pushes entries on to later pages, and none is skipped.
    pub(super) async fn list_notifications(&mut self) -> Result<(), Failure> {
        for _ in 0..ROUND_PAGES {
            if self.checkpoint.pending.len() >= QUEUE_LIMIT || !self.may_continue() {
                break;
            }
            let answer = self.next_page().await?;
            self.now = answer.date;
            if let Some(interval) = answer.seconds("x-poll-interval") {
                self.checkpoint.poll_seconds = interval.min(LONGEST_WAIT).as_secs();
            }
            // With this header, the list silently lacks an organisation's threads. A 304 would hide that it still does.
            let is_partial = answer.header("x-github-sso").is_some();
            self.problems
                .extend(is_partial.then(|| why::labelled(why::github_notifications(), why::github_needs_sso())));
            if answer.is_unchanged() {
                self.listed_to(answer.date, self.checkpoint.last_modified.clone());
                break;
            }
            let page: Vec<Notification> = answer.json()?;
            let (started_at, last_modified) = match self.checkpoint.sweep.take() {
                Some(sweep) => (sweep.started_at, sweep.last_modified),
                None => {
                    let newest = page.iter().map(|each| each.updated_at.0).max();
                    self.round.cursor = newest.map(iso).or(self.round.cursor.take());
                    let is_settled =
                        !is_partial && answer.time("last-modified").is_some_and(|at| is_over(at, answer.date));
                    (answer.date, answer.header("last-modified").filter(|_| is_settled).map(str::to_owned))
                }
            };
            page.into_iter().for_each(|notification| self.take(notification, answer.date, self.checkpoint.horizon()));
            let Some(next_page) = answer.next_page() else {
                self.listed_to(started_at, last_modified);
                break;
            };
            self.checkpoint.sweep = Some(Sweep { next_page, started_at, last_modified });
        }
        Ok(())
    }

    async fn next_page(&mut self) -> Result<Answer, Failure> {
        let Some(sweep) = &self.checkpoint.sweep else {
            // Without `all`, a Thread that somebody reads in the browser would drop out.
            let path = format!("notifications?all=true&per_page=50&since={}", iso(self.checkpoint.listed_to - OVERLAP));
            let condition = self.checkpoint.last_modified.as_deref().map(|time| (IF_MODIFIED_SINCE, time));
            return self.api.get_if(&path, condition).await;
        };
        let answer = self.api.get(&sweep.next_page).await;
        if answer.as_ref().is_err_and(|failure| !matches!(failure, Failure::Limited(_))) {
            // A page that always fails must not keep us from the first, where the news is.
            self.checkpoint.sweep = None;
        }
        answer
    }

    /// Queues the notification's Thread, to be read from `horizon` on. One that is queued already keeps its earlier
    /// time.
    pub(super) fn take(&mut self, notification: Notification, listed_at: Timestamp, horizon: Timestamp) {
        let Notification { id, updated_at, reason, unread, subject, repository } = notification;
        let (checkpoint, updated_at) = (&mut self.checkpoint, updated_at.0);
        if updated_at < whole_second(self.source.since) || checkpoint.taken.get(&id) == Some(&updated_at) {
            return;
        }
        if is_over(updated_at, listed_at) && checkpoint.taken.len() < TAKEN_LIMIT {
            checkpoint.taken.insert(id.clone(), updated_at);
        }
        self.round.notifications += 1;
        let earlier = checkpoint.pending.extract_if(.., |pending| pending.notification == id).next();
        checkpoint.pending.push(Pending {
            notification: id,
            repository: repository.map(|repository| repository.full_name).unwrap_or_default(),
            number: subject.url.and_then(|url| url.rsplit('/').next()?.parse().ok()),
            kind: subject.kind.unwrap_or_default(),
            title: clip_words(&subject.title.unwrap_or_default(), TITLE_CHARS),
            reason: reason.unwrap_or_else(|| "subscribed".into()),
            unread,
            updated_at,
            from: earlier.as_ref().map_or(horizon, |earlier| earlier.from),
            failures: earlier.map_or(0, |earlier| earlier.failures),
            retry_at: Timestamp::default(),
        });
    }

    pub(super) fn listed_to(&mut self, time: Timestamp, last_modified: Option<String>) {
        self.checkpoint.listed_to = time;
        self.checkpoint.last_modified = last_modified;
        self.checkpoint.taken.retain(|_, updated_at| *updated_at >= time - OVERLAP);
    }
}

/// Whether that second has ended. Until it has, a further change can get the same time.
pub fn is_over(second: Timestamp, now: Timestamp) -> bool {
    second < whole_second(now)
}
