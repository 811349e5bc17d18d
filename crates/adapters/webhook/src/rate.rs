//! The limit on requests a minute. It only protects this process, so it is kept in memory.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use concierge_ports::records::ids::SourceId;

const WINDOW: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Windows(Mutex<HashMap<SourceId, (Instant, u32)>>);

impl Windows {
    /// Counts a request. Over the limit, the error is the time until the next one is accepted.
    pub fn take(&self, source: &SourceId, limit: u32, now: Instant) -> Result<(), Duration> {
        let mut windows = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, taken) = windows.entry(source.clone()).or_insert((now, 0));
        if now >= *start + WINDOW {
            (*start, *taken) = (now, 0);
        }
        if limit > 0 && *taken >= limit {
            return Err(*start + WINDOW - now);
        }
        *taken = taken.saturating_add(1);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_source_has_its_own_minute() {
        let (windows, start) = (Windows::default(), Instant::now());
        let take = |source: &str, second| windows.take(&source.into(), 2, start + Duration::from_secs(second));
        let outcomes = [take("a", 0), take("a", 1), take("a", 20), take("b", 20), take("a", 60)];
        assert_eq!(outcomes, [Ok(()), Ok(()), Err(Duration::from_secs(40)), Ok(()), Ok(())]);
    }
}
