//! Time and chance that repeat.

use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};

use concierge_ports::outbound::clock::{Clock, Entropy};
use concierge_ports::records::time::Timestamp;
use jiff::tz::TimeZone;

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// Starts at 01:00 UTC on a day in 2027, and moves only when it is told to.
pub struct VirtualClock(AtomicI64, Mutex<TimeZone>);

impl Default for VirtualClock {
    fn default() -> Self {
        Self(AtomicI64::new(21_000 * DAY_MS + DAY_MS / 24), Mutex::new(TimeZone::UTC))
    }
}

impl VirtualClock {
    pub fn move_to(&self, zone: TimeZone) {
        *self.1.lock().unwrap() = zone;
    }

    pub fn set(&self, now: Timestamp) {
        self.0.store(now.0, Ordering::SeqCst);
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> Timestamp {
        Timestamp(self.0.load(Ordering::SeqCst))
    }

    fn zone(&self) -> TimeZone {
        self.1.lock().unwrap().clone()
    }
}

pub struct SeededEntropy(Mutex<fastrand::Rng>);

impl SeededEntropy {
    pub fn new(seed: u64) -> Self {
        Self(Mutex::new(fastrand::Rng::with_seed(seed)))
    }
}

impl Entropy for SeededEntropy {
    fn next(&self) -> u64 {
        self.0.lock().unwrap().u64(..)
    }
}
