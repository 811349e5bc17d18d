//! Each failure or panic in a duty is logged, and the operator gets an alert once it keeps happening.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use concierge_domain::{Concierge, Duty};
use concierge_ports::backoff::Backoff;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::why::{self, Why};
use futures_util::FutureExt;
use tokio::sync::watch::Sender;
use tokio::time::sleep;

/// The pause after the store has failed, as on a full disk.
pub const AFTER_FAILURE: Duration = Duration::from_secs(2);
const PAUSES: Backoff = Backoff::new(AFTER_FAILURE, Duration::from_mins(1));
const FAILURES_BEFORE_ALERT: u32 = 5;

/// The last error of each task that keeps failing, by the English name of the task.
#[derive(Clone, Default)]
pub struct Failures(Sender<BTreeMap<String, Why>>);

/// Counts one task's failures in a row. Dropping it clears the task's alert.
pub struct Streak {
    what: Why,
    length: AtomicU32,
    failures: Failures,
}

impl Failures {
    pub fn streak(&self, what: Why) -> Streak {
        Streak { what, length: AtomicU32::new(0), failures: self.clone() }
    }

    /// Keeps the duty's alert up to date. It also clears one that an earlier engine has left.
    pub async fn show(&self, core: &Concierge, duty: Duty) {
        let mut failing = self.0.subscribe();
        loop {
            let first = failing.borrow_and_update().values().next().cloned();
            match core.duty_fails(duty, first.as_ref()).await.is_ok() {
                true => drop(failing.changed().await),
                false => sleep(AFTER_FAILURE).await,
            }
        }
    }
}

impl Streak {
    pub async fn attempt<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Option<T> {
        let error = match AssertUnwindSafe(work).catch_unwind().await {
            Ok(Ok(outcome)) => {
                self.end();
                return Some(outcome);
            }
            Ok(Err(error)) => error.why(),
            Err(_) => why::duty_panicked(),
        };
        tracing::error!(what = self.what.english(), error = error.english(), "this failed and will be tried again");
        if self.length.fetch_add(1, Ordering::Relaxed) + 1 == FAILURES_BEFORE_ALERT {
            self.failures
                .0
                .send_modify(|failing| drop(failing.insert(self.what.english(), why::labelled(&self.what, error))));
        }
        None
    }

    /// The pause before the next attempt. It grows once the operator has been alerted, since each attempt may cost
    /// something.
    pub fn pause(&self) -> Duration {
        let beyond = self.length.load(Ordering::Relaxed).saturating_sub(FAILURES_BEFORE_ALERT);
        PAUSES.after(beyond)
    }

    fn end(&self) {
        if self.length.swap(0, Ordering::Relaxed) >= FAILURES_BEFORE_ALERT {
            self.failures.0.send_modify(|failing| drop(failing.remove(&self.what.english())));
        }
    }
}

impl Drop for Streak {
    fn drop(&mut self) {
        self.end();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn panics() -> Result<(), Error> {
        panic!("on purpose")
    }

    #[tokio::test]
    async fn what_keeps_panicking_is_shown_and_slowed_until_it_works() {
        let failures = Failures::default();
        let (streak, shown) = (failures.streak(why::duty_watch("t-1")), || failures.0.borrow().clone());
        for _ in 1..FAILURES_BEFORE_ALERT {
            assert_eq!(streak.attempt(panics()).await, None);
        }
        assert_eq!((shown().len(), streak.pause()), (0, AFTER_FAILURE));
        for _ in 0..2 {
            streak.attempt(panics()).await;
        }
        assert!(shown()["watching t-1"].english().contains("panicked"));
        assert_eq!(streak.pause(), AFTER_FAILURE * 2);
        assert_eq!(streak.attempt(async { Ok(7) }).await, Some(7));
        assert!(shown().is_empty());
    }
}
