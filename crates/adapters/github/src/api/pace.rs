//! How fast one account may call. Polling and sending share this, as they share GitHub's limits.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, SystemTime};

use concierge_ports::backoff::{Backoff, Retries};
use reqwest::StatusCode;
use secrecy::SecretString;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::Answer;
use crate::config::Config;

const WRITE_GAP: Duration = Duration::from_secs(1);
/// A quota lasts an hour, so a server that asks for more is mistaken.
pub const LONGEST_WAIT: Duration = Duration::from_secs(3600);
/// For a rate limit that does not say how long to wait.
const UNTIMED_WAITS: Backoff = Backoff::new(Duration::from_mins(1), LONGEST_WAIT);

#[derive(Default)]
pub struct Accounts(std::sync::Mutex<HashMap<String, Arc<Mutex<Pace>>>>);

impl Accounts {
    /// The account's pace. Callers keep it locked during a call, because GitHub asks for one call at a time.
    pub fn pace(&self, config: &Config) -> Arc<Mutex<Pace>> {
        let key = format!("{} {}", config.api_base, config.account.to_ascii_lowercase());
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone()
    }
}

#[derive(Default)]
pub struct Pace {
    limited_until: Option<Instant>,
    /// Rate limits in a row that did not say how long to wait.
    untimed_limits: Retries,
    written_at: Option<Instant>,
    /// The digests of the tokens that are known to be this account's.
    pub own_tokens: Vec<[u8; 32]>,
    /// An App's installation token for each repository, and when it was issued.
    pub installation_tokens: HashMap<String, (SecretString, SystemTime)>,
}

impl Pace {
    /// How much longer no call may be made.
    pub fn limit(&self) -> Option<Duration> {
        self.limited_until?.checked_duration_since(Instant::now())
    }

    pub async fn wait_to_write(&self) {
        if let Some(written_at) = self.written_at {
            tokio::time::sleep_until(written_at + WRITE_GAP).await;
        }
    }

    pub fn note_write(&mut self) {
        self.written_at = Some(Instant::now());
    }

    /// Records what an answer says about rate limits. Returns the wait if a limit made GitHub refuse the call.
    pub fn note(&mut self, answer: &Answer) -> Option<Duration> {
        let is_spent = answer.seconds("x-ratelimit-remaining") == Some(Duration::ZERO);
        // The reset is on GitHub's clock, so it is measured from the answer's date.
        let now = answer.date.since(Default::default());
        let reset = answer.seconds("x-ratelimit-reset").filter(|_| is_spent).map(|reset| reset.saturating_sub(now));
        let asked = answer.seconds("retry-after");
        let mentions_limit = || String::from_utf8_lossy(&answer.body).to_ascii_lowercase().contains("rate limit");
        let is_refusal = answer.status == StatusCode::TOO_MANY_REQUESTS
            || answer.status == StatusCode::FORBIDDEN && (is_spent || asked.is_some() || mentions_limit());

        let untimed = || self.untimed_limits.next_wait(UNTIMED_WAITS);
        let wait = if is_refusal { Some(asked.or(reset).unwrap_or_else(untimed)) } else { reset };
        let wait = wait.map(|wait| wait.clamp(Duration::from_secs(1), LONGEST_WAIT));
        self.limited_until = wait.map(|wait| Instant::now() + wait);
        if !is_refusal {
            self.untimed_limits.reset();
        }
        wait.filter(|_| is_refusal)
    }
}

#[cfg(test)]
mod tests {
    use concierge_ports::records::time::Timestamp;

    use super::*;

    #[test]
    fn a_limit_that_names_no_time_doubles_until_a_call_succeeds() {
        let mut pace = Pace::default();
        let mut wait_after = |status| {
            let url = "http://localhost".parse().unwrap();
            let answer = Answer { url, status, headers: Default::default(), body: Vec::new(), date: Timestamp(0) };
            pace.note(&answer).map_or(0, |wait| wait.as_secs())
        };
        let waits = [StatusCode::TOO_MANY_REQUESTS; 8].map(&mut wait_after);
        assert_eq!(waits, [60, 120, 240, 480, 960, 1920, 3600, 3600]);
        assert_eq!([StatusCode::OK, StatusCode::TOO_MANY_REQUESTS].map(wait_after), [0, 60]);
    }
}
