//! Time and chance that repeat.

use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};

use concierge_ports::{Clock, Day, Entropy, Timestamp};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// Starts at 01:00 on a day in 2027, and moves only when it is told to.
pub struct VirtualClock(AtomicI64);

impl Default for VirtualClock {
    fn default() -> Self {
        Self(AtomicI64::new(21_000 * DAY_MS + DAY_MS / 24))
    }
}

impl VirtualClock {
    pub fn set(&self, now: Timestamp) {
        self.0.store(now.0, Ordering::SeqCst);
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> Timestamp {
        Timestamp(self.0.load(Ordering::SeqCst))
    }

    fn day_of(&self, at: Timestamp) -> Day {
        let start = at.0 - at.0.rem_euclid(DAY_MS);
        Day { start: Timestamp(start), end: Timestamp(start + DAY_MS) }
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
