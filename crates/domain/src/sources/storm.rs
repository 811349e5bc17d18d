//! The limit on the Tickets that a Source starts in an hour, for senders that can fire a thousand times at once. The
//! others are held, and take their turns oldest first.

use std::time::Duration;

use concierge_ports::records::ids::SourceId;
use concierge_ports::records::life::Blocker;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::Thread;
use concierge_ports::store::change::Write;
use concierge_ports::why;
use serde::{Deserialize, Serialize};

use crate::change::draft::Draft;
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::holds;

/// The code of the alert that a Source has reached its hourly limit.
const STORM: &str = "storm";
const HOUR: Duration = Duration::from_hours(1);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// When the Source's Tickets of the last hour were allowed to start, oldest first.
    started: Vec<Timestamp>,
    /// Set from when a Ticket is held until none is, so that the held ones are read only then.
    pub has_waiting: bool,
}

/// One Source's use of its limit.
pub struct Quota<'a> {
    pub source: &'a Source,
    pub usage: Usage,
    /// A Thread with the same key as the usage. Its revision makes concurrent changes to the usage conflict.
    pub guard: Thread,
}

pub fn key(source: &Source) -> String {
    format!("{STORM}:{}:", source.id)
}

pub fn alert(id: &SourceId) -> String {
    format!("{STORM}:{id}")
}

impl Quota<'_> {
    /// How many more may start now.
    pub fn room(&mut self, now: Timestamp) -> u64 {
        self.usage.started.retain(|at| *at <= now && now.since(*at) < HOUR);
        self.source.hourly_limit().unwrap_or(u64::MAX).saturating_sub(self.usage.started.len() as u64)
    }

    /// When the next Ticket may start. Call it once `room` has returned zero.
    pub fn next_release(&self) -> Option<Timestamp> {
        self.usage.started.first().map(|at| *at + HOUR)
    }

    /// Counts a new Ticket, or holds it.
    pub fn admit(mut self, draft: &mut Draft, ticket: &mut Ticket) {
        if !self.usage.has_waiting && self.room(draft.now) > 0 {
            self.usage.started.push(draft.now);
            self.end_storm(draft);
            return self.save(draft);
        }
        holds::put(draft, ticket, Blocker::HourlyLimit);
        if !std::mem::replace(&mut self.usage.has_waiting, true) {
            let (id, limit) = (&self.source.id, self.source.hourly_limit().unwrap_or(0));

            draft.raise(alert(id), STORM, why::source_hourly_limit(id, limit));
        }
        self.save(draft);
    }

    /// Lets as many go as there is room for. `waiting` is all of this Source's, oldest first.
    pub fn release(mut self, draft: &mut Draft, waiting: &mut [Ticket]) {
        let room = usize::try_from(self.room(draft.now)).unwrap_or(usize::MAX);
        for ticket in waiting.iter_mut().take(room) {
            holds::lift(draft, ticket, Hold::HourlyLimit);
            self.usage.started.push(draft.now);
        }
        if waiting.len() <= room {
            self.end_storm(draft);
        }
        self.save(draft);
    }

    /// Cancels the waiting Tickets of a Source that was disabled or removed.
    pub fn cancel(mut self, draft: &mut Draft, waiting: &mut [Ticket]) {
        for ticket in waiting {
            let reason = why::source_gone_while_waiting();
            ending::end(draft, ticket, TicketEnding::Cancelled { by: None, reason: Some(reason) });
        }
        self.end_storm(draft);
        self.save(draft);
    }

    fn end_storm(&mut self, draft: &mut Draft) {
        self.usage.has_waiting = false;
        draft.write(Write::ClearAlert(alert(&self.source.id)));
    }

    fn save(mut self, draft: &mut Draft) {
        draft.remember(key(self.source), serde_json::json!(self.usage).to_string());
        draft.save_thread(&mut self.guard);
    }
}
