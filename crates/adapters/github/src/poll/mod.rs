//! One round of polling.
//!
//! Notifications go into a queue in the checkpoint, and leave it only with their Events. So a round can stop at any
//! point, and the next one goes on from there.

mod announced;
mod checkpoint;
mod followed;
mod notifications;
mod repositories;

use std::time::{Duration, Instant};

use concierge_ports::outbound::source_kind::{Followed, Round};
use concierge_ports::records::source::Source;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why::{self, Argument, Why};

use self::checkpoint::Checkpoint;
use crate::api::{Api, Failure};

/// The most time for one part of a round. Nothing is stored until a round ends, so a backlog is spread over several.
const PART_TIME: Duration = Duration::from_secs(120);
const ROUND_EVENTS: usize = 2000;
/// After this many Threads in a row have failed with a transient error, the rest wait for the next round.
const MOST_TRANSIENT_FAILURES: usize = 5;

struct Poll<'a> {
    api: &'a Api,
    source: &'a Source,
    checkpoint: Checkpoint,
    round: Round,
    started: Instant,
    /// The current time by GitHub's clock, or by ours until GitHub has answered.
    now: Timestamp,
    problems: Vec<Why>,
    is_stopped: bool,
    transient_failures: usize,
}

pub fn limited_until(source: &Source) -> Timestamp {
    Timestamp(source.polling.checkpoint["limited_until"].as_i64().unwrap_or_default())
}

pub async fn round(api: &Api, source: &Source, followed: &[Followed]) -> Round {
    let mut poll = Poll {
        api,
        source,
        checkpoint: Checkpoint::of(source, &api.config),
        round: Round { cursor: source.cursor.clone(), ..Round::default() },
        started: Instant::now(),
        now: Timestamp(jiff::Timestamp::now().as_millisecond()),
        problems: Vec::new(),
        is_stopped: false,
        transient_failures: 0,
    };
    poll.follow(followed);
    match api.confirm_account().await {
        Err(failure) => poll.problems.push(failure.why()),
        Ok(()) => {
            if !api.has_notifications() {
                poll.list_repositories().await;
            } else if let Err(failure) = poll.list_notifications().await {
                poll.note(why::github_notifications(), &failure);
            }
            poll.read_followed().await;
            poll.read_announced().await;
        }
    }
    poll.finish().await
}

impl Poll<'_> {
    /// Resets the timer and the count of failures, so that one part of a round cannot starve the next.
    fn begin_part(&mut self) {
        (self.started, self.transient_failures) = (Instant::now(), 0);
    }

    fn may_continue(&self) -> bool {
        !self.is_stopped
            && self.transient_failures < MOST_TRANSIENT_FAILURES
            && self.started.elapsed() < PART_TIME
            && self.round.events.len() < ROUND_EVENTS
    }

    fn note(&mut self, subject: impl Argument, failure: &Failure) {
        self.is_stopped |= failure.stops_everything();
        self.transient_failures = if failure.is_transient() { self.transient_failures + 1 } else { 0 };
        self.problems.push(why::labelled(subject, failure.why()));
    }

    async fn finish(mut self) -> Round {
        let (limit, now) = (self.api.limit().await, Timestamp(jiff::Timestamp::now().as_millisecond()));
        self.checkpoint.limited_until = limit.map(|wait| now + wait).unwrap_or_default();
        let interval = self.api.config.poll_interval.max(Duration::from_secs(self.checkpoint.poll_seconds));
        let problem = match self.problems.as_slice() {
            [] => None,
            [only] => Some(only.clone()),
            [first, rest @ ..] => Some(why::with_more_problems(first, rest.len())),
        };
        let stored = || self.source.polling.checkpoint.clone();
        Round {
            checkpoint: serde_json::to_value(&self.checkpoint).unwrap_or_else(|_| stored()),
            wait: interval.max(limit.unwrap_or_default()),
            problem,
            ..self.round
        }
    }
}
