//! Each failure or panic in a duty is logged, and the operator gets an alert once it keeps happening.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use concierge_domain::{Concierge, Duty};
use concierge_ports::backoff::Backoff;
use futures_util::FutureExt;
use tokio::sync::watch::Sender;
use tokio::time::sleep;

/// The pause after the store has failed, as on a full disk.
pub const AFTER_FAILURE: Duration = Duration::from_secs(2);
const PAUSES: Backoff = Backoff::new(AFTER_FAILURE, Duration::from_mins(1));
const FAILURES_BEFORE_ALERT: u32 = 5;

/// The last error of each thing that keeps failing.
#[derive(Clone, Default)]
pub struct Failures(Sender<BTreeMap<String, String>>);

/// Counts one task's failures in a row. Dropping it clears the task's alert.
pub struct Streak {
    what: String,
    length: AtomicU32,
    failures: Failures,
}

impl Failures {
    pub fn streak(&self, what: impl Display) -> Streak {
        Streak { what: what.to_string(), length: AtomicU32::new(0), failures: self.clone() }
    }

    /// Keeps the duty's alert up to date. It also clears one that an earlier engine has left.
    pub async fn show(&self, core: &Concierge, duty: Duty) {
        let mut failing = self.0.subscribe();
        loop {
            let first = failing.borrow_and_update().first_key_value().map(|(what, error)| format!("{what}: {error}"));
            match core.duty_fails(duty, first.as_deref()).await.is_ok() {
                true => drop(failing.changed().await),
                false => sleep(AFTER_FAILURE).await,
            }
        }
    }
}

impl Streak {
    pub async fn attempt<T>(&self, work: impl Future<Output = Result<T, impl Display>>) -> Option<T> {
        let error = match AssertUnwindSafe(work).catch_unwind().await {
            Ok(Ok(outcome)) => {
                self.end();
                return Some(outcome);
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it panicked, which is a bug in dsh-concierge".into(),
        };
        tracing::error!(what = self.what, error, "this failed and will be tried again");
        if self.length.fetch_add(1, Ordering::Relaxed) + 1 == FAILURES_BEFORE_ALERT {
            self.failures.0.send_modify(|failing| drop(failing.insert(self.what.clone(), error)));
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
            self.failures.0.send_modify(|failing| drop(failing.remove(&self.what)));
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

    async fn panics() -> Result<(), String> {
        panic!("on purpose")
    }

    #[tokio::test]
    async fn what_keeps_panicking_is_shown_and_slowed_until_it_works() {
        let failures = Failures::default();
        let (streak, shown) = (failures.streak("watching t-1"), || failures.0.borrow().clone());
        for _ in 1..FAILURES_BEFORE_ALERT {
            assert_eq!(streak.attempt(panics()).await, None);
        }
        assert_eq!((shown().len(), streak.pause()), (0, AFTER_FAILURE));
        for _ in 0..2 {
            streak.attempt(panics()).await;
        }
        assert!(shown()["watching t-1"].contains("panicked"));
        assert_eq!(streak.pause(), AFTER_FAILURE * 2);
        assert_eq!(streak.attempt(async { Ok::<_, String>(7) }).await, Some(7));
        assert!(shown().is_empty());
    }
}
