//! How long to wait before trying again.

use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

impl Backoff {
    pub const fn seconds(first: u64, longest: u64) -> Self {
        Self { first: Duration::from_secs(first), longest: Duration::from_secs(longest) }
    }

    /// The wait after a failure that had `earlier` failures before it.
    pub fn after(self, earlier: u32) -> Duration {
        self.first.saturating_mul(2_u32.saturating_pow(earlier)).min(self.longest)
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
}
