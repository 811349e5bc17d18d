//! How long to wait before trying again.

use std::time::Duration;

/// A wait that grows with each failure, up to a limit. It doubles, unless [`times`](Self::times) sets another factor.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    pub first: Duration,
    pub longest: Duration,
    factor: u32,
}

impl Backoff {
    pub const fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, factor: 2 }
    }

    pub const fn seconds(first: u64, longest: u64) -> Self {
        Self::new(Duration::from_secs(first), Duration::from_secs(longest))
    }

    pub const fn times(self, factor: u32) -> Self {
        Self { factor, ..self }
    }

    /// The wait after a failure that had `earlier` failures before it.
    pub fn after(self, earlier: u32) -> Duration {
        self.first.saturating_mul(self.factor.saturating_pow(earlier)).min(self.longest)
    }
}

/// Counts failures in a row, for a retry loop that stores no count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Retries(u32);

impl Retries {
    /// Counts one more failure, and returns the wait after it.
    pub fn next_wait(&mut self, backoff: Backoff) -> Duration {
        let wait = backoff.after(self.0);
        self.0 = self.0.saturating_add(1);
        wait
    }

    pub fn reset(&mut self) {
        self.0 = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_up_to_its_cap() {
        let waits = [0, 1, 5, 6, u32::MAX].map(|earlier| Backoff::seconds(5, 300).after(earlier).as_secs());
        assert_eq!(waits, [5, 10, 160, 300, 300]);
    }

    #[test]
    fn grows_by_its_factor() {
        let waits = [0, 1, 3, 4, u32::MAX].map(|earlier| Backoff::seconds(5, 300).times(3).after(earlier).as_secs());
        assert_eq!(waits, [5, 15, 135, 300, 300]);
    }

    #[test]
    fn a_reset_starts_from_the_first_wait() {
        let backoff = Backoff::seconds(5, 300);
        let mut retries = Retries::default();
        assert_eq!([(); 3].map(|()| retries.next_wait(backoff).as_secs()), [5, 10, 20]);
        retries.reset();
        assert_eq!(retries.next_wait(backoff).as_secs(), 5);
    }
}
