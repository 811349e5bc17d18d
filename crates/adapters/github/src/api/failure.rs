//! The ways in which a call to GitHub fails.

use std::time::Duration;

use concierge_ports::records::channel::SendFailure;
use concierge_ports::text::clip_words;
use concierge_ports::why::{self, Why};
use reqwest::StatusCode;
use serde_json::Value;

const MESSAGE_CHARS: usize = 300;

/// A failure's text holds no secret and no URL.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.why().english())]
pub enum Failure {
    Limited(Duration),
    Status {
        status: StatusCode,
        message: Option<Why>,
        retry_after: Option<Duration>,
    },
    /// No answer, or none that can be read.
    Broken(Why),
    /// The call cannot work until the operator corrects the token or the config.
    Unusable(Why),
}

impl Failure {
    pub fn why(&self) -> Why {
        match self {
            Self::Limited(wait) => why::github_rate_limited(wait.as_secs_f32().ceil()),
            Self::Status { status, message: None, .. } => why::github_answered(status.as_u16()),
            Self::Status { status, message: Some(message), .. } => {
                why::labelled(why::github_answered(status.as_u16()), message)
            }
            Self::Broken(why) | Self::Unusable(why) => why.clone(),
        }
    }

    pub fn has_status(&self, expected: StatusCode) -> bool {
        matches!(self, Self::Status { status, .. } if *status == expected)
    }

    /// Whether the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Limited(_) | Self::Broken(_) => true,
            Self::Status { status, .. } => !status.is_client_error() || *status == StatusCode::REQUEST_TIMEOUT,
            Self::Unusable(_) => false,
        }
    }

    /// Whether any other call would fail as well.
    pub fn stops_everything(&self) -> bool {
        matches!(self, Self::Limited(_)) || self.has_status(StatusCode::UNAUTHORIZED)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_builder() {
            return Self::Unusable(why::github_token_malformed());
        }
        if error.is_timeout() {
            return Self::Broken(why::github_timed_out());
        }
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Self::Broken(why::github_unreachable(causes.last().unwrap_or(&error)))
    }
}

impl From<Failure> for SendFailure {
    fn from(failure: Failure) -> Self {
        let why = failure.why();
        match failure {
            _ if failure.has_status(StatusCode::GONE) => Self::Gone(why),
            _ if !failure.is_transient() => Self::Rejected(why),
            Failure::Limited(wait) => Self::Later { why, retry_after: Some(wait) },
            Failure::Status { retry_after, .. } => Self::Later { why, retry_after },
            Failure::Broken(_) | Failure::Unusable(_) => Self::Later { why, retry_after: None },
        }
    }
}

/// The message in an error's body, without URLs or the token.
pub fn explanation(body: &[u8], token: &str) -> Option<Why> {
    let error: Value = serde_json::from_slice(body).unwrap_or_default();
    let details = error["errors"].as_array().into_iter().flatten();
    let details = details.filter_map(|each| each["message"].as_str().or(each["code"].as_str()).or(each.as_str()));
    let summary = error["message"].as_str().or(error["details"]["message"].as_str());
    let message = Vec::from_iter(summary.into_iter().chain(details)).join(": ");
    quote(&message, token)
}

/// A message of GitHub's, without URLs or the token.
pub fn quote(message: &str, token: &str) -> Option<Why> {
    let words: Vec<_> =
        message.split_whitespace().filter(|word| !word.contains("://") && !word.contains(token)).collect();
    (!words.is_empty()).then(|| Why::quote(clip_words(&words.join(" "), MESSAGE_CHARS)))
}
