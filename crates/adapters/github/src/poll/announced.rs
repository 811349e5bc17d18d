//! Reading the Threads that notifications announced.

use std::time::Duration;

use concierge_ports::backoff::Backoff;
use concierge_ports::records::trigger::{Event, Nature, UNMODELLED, UNREADABLE};
use reqwest::StatusCode;

use super::Poll;
use super::checkpoint::Pending;
use super::notifications::QUEUE_LIMIT;
use super::repositories::CHANGED;
use crate::REPOSITORY_NOT_LISTED;
use crate::api::{Failure, LONGEST_WAIT};
use crate::place::Place;
use crate::read::{Conversation, Frame};

/// After this many failures a Thread is tried less often.
const TRIES_WITHOUT_BACKOFF: u32 = 3;
const RETRIES: Backoff = Backoff::new(Duration::from_mins(1), LONGEST_WAIT);
/// A Thread is given up after this many failures, which take more than a day.
const TRIES: u32 = 36;
/// The lower limit for a full queue, so that Threads which always fail cannot keep it full.
const TRIES_WHEN_FULL: u32 = 5;

impl Poll<'_> {
    pub(super) async fn read_announced(&mut self) {
        self.begin_part();
        let mut queue = std::mem::take(&mut self.checkpoint.pending);
        let tries = if queue.len() >= QUEUE_LIMIT { TRIES_WHEN_FULL } else { TRIES };
        queue.sort_by_key(|pending| (pending.failures, pending.updated_at));
        for pending in queue {
            let unread = self.read_pending(pending, tries).await;
            self.checkpoint.pending.extend(unread);
        }
    }

    /// Reads one announced Thread. Returns the entry if the Thread has to be read later.
    async fn read_pending(&mut self, pending: Pending, tries: u32) -> Option<Pending> {
        if self.checkpoint.followed.iter().any(|(thread, following)| pending.is_about(thread, following)) {
            // This Thread is followed, and that read has not succeeded yet. The entry stays in case it stops being
            // followed.
            return Some(pending);
        }
        let config = &self.api.config;
        let Some(repository) = config.watched(&pending.repository) else {
            return self.refuse(&pending, REPOSITORY_NOT_LISTED);
        };
        let place = pending.place().and_then(|place| Place::new(repository, place.number()));
        let Some(place) = place.filter(|_| pending.reason == CHANGED || config.lists_reason(&pending.reason)) else {
            return self.refuse(&pending, UNMODELLED);
        };
        if pending.failures >= tries {
            return self.refuse(&pending, UNREADABLE);
        }
        if !self.may_continue() || self.now < pending.retry_at {
            return Some(pending);
        }
        match Conversation::fetch(self.api, &place, pending.from).await {
            Ok(conversation) => {
                let frame = self.frame(place.to_string(), &place, conversation.kind(), Some(&pending));
                // A repository lists every Thread, where notifications are only of those that involve the account.
                if pending.reason != CHANGED || conversation.involves_us(config) {
                    let events = conversation.events(config, &frame, pending.from).into_iter();
                    // A withdrawal matters only for a Thread with open work, and such a Thread is followed instead.
                    self.round.events.extend(events.filter(|event| !matches!(event.nature, Nature::Withdrawal { .. })));
                }
                self.transient_failures = 0;
                None
            }
            Err(failure) if failure.has_status(StatusCode::GONE) => self.refuse(&pending, UNREADABLE),
            Err(failure) => {
                self.note(&place, &failure);
                Some(self.postponed(pending, &failure))
            }
        }
    }

    fn postponed(&self, mut pending: Pending, failure: &Failure) -> Pending {
        if !failure.stops_everything() {
            pending.failures += 1;
            if let Some(beyond) = pending.failures.checked_sub(TRIES_WITHOUT_BACKOFF) {
                pending.retry_at = self.now + RETRIES.after(beyond);
            }
        }
        pending
    }

    /// Settles a notification with one refused Event, so that the operator can see why nothing came of it.
    fn refuse(&mut self, pending: &Pending, reason: &'static str) -> Option<Pending> {
        let Pending { notification, updated_at, .. } = pending;
        let repository = self.api.config.watched(&pending.repository).unwrap_or(&pending.repository);
        let number = pending.place().map(|place| place.number());
        let thread = format!("{repository}#{}", number.map_or(notification.clone(), |number| number.to_string()));
        let announcement = pending.announcement();
        let frame = Frame { source: self.source, thread, repository, number, kind: &pending.kind, announcement };
        let event = frame.event(format!("notification-{notification}-{}", updated_at.0 / 1000), *updated_at);
        self.round.events.extend(event.map(|event| Event {
            text: pending.title.clone(),
            refusal: Some(reason),
            ..event
        }));
        None
    }
}

impl<'a> Poll<'a> {
    pub(super) fn frame<'b>(
        &self,
        thread: String,
        place: &'b Place,
        kind: &'b str,
        pending: Option<&Pending>,
    ) -> Frame<'b>
    where
        'a: 'b,
    {
        let announcement = pending.map(Pending::announcement).unwrap_or_default();
        Frame {
            source: self.source,
            thread,
            repository: place.repository(),
            number: Some(place.number()),
            kind,
            announcement,
        }
    }
}
