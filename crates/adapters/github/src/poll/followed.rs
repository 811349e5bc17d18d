//! Reading the Threads that we follow, announced or not.

use concierge_ports::outbound::source_kind::Followed;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Closure, Event, Nature};

use super::Poll;
use super::checkpoint::{Following, NOTIFICATION_LAG};
use crate::api::{Api, Failure, Validator};
use crate::place::{PULL_REQUEST, Place};
use crate::read::Conversation;
use crate::read::checks::{self, CiOutcome};
use crate::wire::PullRequest;

impl Poll<'_> {
    /// Makes the checkpoint hold these Threads and no others.
    pub(super) fn follow(&mut self, followed: &[Followed]) {
        let mut known = std::mem::take(&mut self.checkpoint.followed);
        for Followed { thread, head } in followed {
            let fresh = || Following { from: self.checkpoint.horizon(), ..Following::default() };
            let mut following = known.remove(thread).unwrap_or_else(fresh);
            if following.head != *head {
                following = Following {
                    head: head.clone(),
                    has_failed: false,
                    check_validators: Vec::new(),
                    pull: None,
                    ..following
                };
            }
            self.checkpoint.followed.insert(thread.clone(), following);
        }
    }

    pub(super) async fn read_followed(&mut self) {
        self.begin_part();
        let mut threads = Vec::from_iter(self.checkpoint.followed.clone());
        threads.sort_by_key(|(_, following)| (following.failures, following.from));
        for (thread, mut following) in threads {
            let Some(place) = Place::of_thread(&thread).filter(|_| self.may_continue()) else { continue };
            let mut outcome = self.read_conversation(&thread, &place, &mut following).await;
            if outcome.is_ok() {
                let closure = following.ending.map(|(outcome, at)| Closure { thread: thread.clone(), outcome, at });
                self.round.closures.extend(closure);
                outcome = self.read_checks(&thread, &place, &mut following).await;
            }
            if outcome.is_ok() {
                outcome = self.read_conflict(&thread, &place, &mut following).await;
            }
            match outcome {
                Ok(()) => (following.failures, self.transient_failures) = (0, 0),
                Err(failure) => {
                    following.failures += u32::from(!failure.stops_everything());
                    self.note(&thread, &failure);
                }
            }
            self.checkpoint.followed.insert(thread, following);
        }
    }

    async fn read_conversation(
        &mut self,
        thread: &str,
        place: &Place,
        following: &mut Following,
    ) -> Result<(), Failure> {
        let is_announced = self.checkpoint.pending.iter().any(|pending| pending.is_about(thread, following));
        if !is_announced && let Some(confirmed_at) = confirm(self.api, &following.validators).await? {
            following.from = confirmed_at - NOTIFICATION_LAG;
            return Ok(());
        }
        let announced = self.checkpoint.pending.iter().filter(|each| each.is_about(thread, following));
        let from = announced.map(|pending| pending.from).fold(following.from, Timestamp::min);
        let conversation = Conversation::fetch(self.api, place, from).await?;
        following.ending = conversation.ending(self.api, place).await?;

        following.alias = conversation.place().map(|place| place.to_string());
        let announced: Vec<_> =
            self.checkpoint.pending.extract_if(.., |each| each.is_about(thread, following)).collect();
        let from = announced.iter().map(|pending| pending.from).fold(from, Timestamp::min);
        let frame = self.frame(thread.to_owned(), place, conversation.kind(), announced.first());
        self.round.events.extend(conversation.events(&self.api.config, &frame, from));
        following.from = conversation.read_at - NOTIFICATION_LAG;
        following.validators = conversation.validators;
        Ok(())
    }

    async fn read_conflict(&mut self, thread: &str, place: &Place, following: &mut Following) -> Result<(), Failure> {
        let Some(head) = following.head.clone().filter(|_| following.ending.is_none()) else { return Ok(()) };
        let answer = match &following.pull {
            Some(validator) => self.api.revalidate(validator).await?,
            None => self.api.get(&place.as_pull("")).await?,
        };
        if answer.is_unchanged() {
            return Ok(());
        }
        let pull: PullRequest = answer.json()?;
        following.pull = answer.validator();
        let event =
            self.frame(thread.to_owned(), place, PULL_REQUEST, None).event(format!("conflict-{head}"), answer.date);
        self.round.events.extend(event.filter(|_| pull.mergeable == Some(false) && pull.head.sha == head).map(
            |event| Event {
                text: format!("This pull request conflicts with {}.", pull.base.name),
                nature: Nature::Conflict { commit: head },
                url: Some(pull.html_url),
                ..event
            },
        ));
        Ok(())
    }

    async fn read_checks(&mut self, thread: &str, place: &Place, following: &mut Following) -> Result<(), Failure> {
        let Some(head) = following.head.as_deref().filter(|_| following.ending.is_none() && !following.has_failed)
        else {
            return Ok(());
        };
        if confirm(self.api, &following.check_validators).await?.is_some() {
            return Ok(());
        }
        let frame = self.frame(thread.to_owned(), place, PULL_REQUEST, None);
        match checks::read_outcome(self.api, &frame, head, self.now).await? {
            CiOutcome::NotFailed(validators) => following.check_validators = validators,
            CiOutcome::Failed(event) => {
                self.round.events.push(*event);
                following.has_failed = true;
            }
        }
        Ok(())
    }
}

/// If no validator shows a change, returns the time of the first check.
async fn confirm(api: &Api, validators: &[Validator]) -> Result<Option<Timestamp>, Failure> {
    let mut confirmed_at = None;
    for validator in validators {
        let answer = api.revalidate(validator).await?;
        if !answer.is_unchanged() {
            return Ok(None);
        }
        confirmed_at.get_or_insert(answer.date);
    }
    Ok(confirmed_at)
}
