//! One POST, and what its answer means.

use std::error::Error;
use std::time::Duration;

use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::ids::OutboundId;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook};

pub async fn post(
    request: RequestBuilder,
    key: &OutboundId,
    body: &Value,
    signer: Option<Webhook>,
) -> Result<(), SendFailure> {
    let (key, body, now) = (key.as_str(), body.to_string(), jiff::Timestamp::now());
    let mut request = request.header(CONTENT_TYPE, "application/json").header("idempotency-key", key);
    if let Some(signer) = signer {
        let signature = signer.sign(key, now.as_second(), body.as_bytes());
        request = request
            .header(HEADER_WEBHOOK_ID, key)
            .header(HEADER_WEBHOOK_TIMESTAMP, now.as_second())
            .header(HEADER_WEBHOOK_SIGNATURE, signature.map_err(|error| SendFailure::Rejected(error.to_string()))?);
    }
    let response = request.body(body).send().await.map_err(unreachable)?;
    let why = format!("HTTP {}", response.status().as_u16());
    match response.status().as_u16() {
        200..300 => Ok(()),
        410 => Err(SendFailure::Gone(format!("destination permanently unreachable ({why})"))),
        408 | 429 | 500.. => Err(SendFailure::Later { why, retry_after: retry_after(&response) }),
        _ => Err(SendFailure::Rejected(why)),
    }
}

/// Only the innermost cause is kept: the outer ones name the URL, which may hold a secret.
fn unreachable(error: reqwest::Error) -> SendFailure {
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
    SendFailure::Later { why: cause.map(ToString::to_string).unwrap_or_default(), retry_after: None }
}

fn retry_after(response: &Response) -> Option<Duration> {
    let written = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    written.parse().map(Duration::from_secs).ok().or_else(|| {
        let until = DateTimeParser::new().parse_timestamp(written).ok()?;
        until.duration_since(jiff::Timestamp::now()).try_into().ok()
    })
}
