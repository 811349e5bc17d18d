//! What the runner knows of each part of a duty: whether it has a reason to step, and which of its jobs are under way.

use std::collections::BTreeMap;
use std::time::Duration;

use concierge_domain::{Job, Part};
use concierge_ports::records::time::Timestamp;

pub const AFTER_FAILURE: Duration = Duration::from_secs(1);

/// When something is to be done again. The runner also looks every 30 seconds, which would only hide a missed wake-up.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Alarm {
    #[default]
    Now,
    At(Timestamp),
    Never,
}

impl Alarm {
    pub fn is_due(self, now: Timestamp) -> bool {
        self == Self::Now || self.time().is_some_and(|time| time <= now)
    }

    pub fn time(self) -> Option<Timestamp> {
        if let Self::At(time) = self { Some(time) } else { None }
    }

    pub fn no_later_than(&mut self, time: Timestamp) {
        if !self.is_due(time) {
            *self = Self::At(time);
        }
    }
}

#[derive(Default)]
pub struct DutyState {
    /// For listing its parts.
    pub alarm: Alarm,
    pub parts: BTreeMap<Part, PartState>,
}

#[derive(Default)]
pub struct PartState {
    pub alarm: Alarm,
    /// The latest job of each lane.
    pub lanes: BTreeMap<String, Job>,
    /// When each lane's job last failed. It is not begun again at that instant.
    pub failed_at: BTreeMap<String, Timestamp>,
}
