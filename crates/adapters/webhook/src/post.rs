//! One POST, and what its answer means.

use std::time::Duration;

use concierge_ports::records::channel::SendFailure;
use concierge_ports::why::Why;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP, Webhook};

/// Our own JSON, with its key and perhaps a signature.
pub fn keyed(
    request: RequestBuilder,
    key: &str,
    body: &Value,
    signer: Option<Webhook>,
) -> Result<RequestBuilder, SendFailure> {
    let (body, now) = (body.to_string(), jiff::Timestamp::now());
    let mut request = request.header(CONTENT_TYPE, "application/json").header("idempotency-key", key);
    if let Some(signer) = signer {
        let signature = signer.sign(key, now.as_second(), body.as_bytes());
        request = request
            .header(HEADER_WEBHOOK_ID, key)
            .header(HEADER_WEBHOOK_TIMESTAMP, now.as_second())
            .header(HEADER_WEBHOOK_SIGNATURE, signature.map_err(|error| SendFailure::Rejected(Why::quote(error)))?);
    }
    Ok(request.body(body))
}

pub async fn send(request: RequestBuilder) -> Result<(), SendFailure> {
    let response = request.send().await.map_err(unreachable)?;
    if response.status().is_success() { Ok(()) } else { Err(failure(&response, "")) }
}

pub fn unreachable(error: reqwest::Error) -> SendFailure {
    SendFailure::unreachable(&error.without_url())
}

pub fn failure(response: &Response, words: &str) -> SendFailure {
    let status = response.status().as_u16();
    SendFailure::of_status(status, Why::quote(format!("HTTP {status} {words}").trim()), retry_after(response))
}

fn retry_after(response: &Response) -> Option<Duration> {
    let written = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    written.parse().map(Duration::from_secs).ok().or_else(|| {
        let until = DateTimeParser::new().parse_timestamp(written).ok()?;
        until.duration_since(jiff::Timestamp::now()).try_into().ok()
    })
}
