//! Calls to the Web API. It reports a refusal in the body, with HTTP 200.

use std::time::Duration;

use concierge_ports::records::channel::SendFailure;
use concierge_ports::why::{self, Why};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, RequestBuilder, Response};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

const TIMEOUT: Duration = Duration::from_secs(15);
const PAGE_SIZE: &str = "200";
const PAGES: usize = 100;

#[derive(Clone, Copy)]
pub struct Api<'a> {
    pub client: &'a Client,
    pub base: &'a str,
    pub token: &'a SecretString,
}

pub fn unreachable(error: reqwest::Error) -> SendFailure {
    SendFailure::unreachable(&error.without_url())
}

pub async fn send(request: RequestBuilder) -> Result<Response, SendFailure> {
    let response = request.send().await.map_err(unreachable)?;
    let (status, wait) = (response.status().as_u16(), response.headers().get(RETRY_AFTER));
    let wait = wait.and_then(|wait| wait.to_str().ok()?.parse().ok()).map(Duration::from_secs);
    match response.status().is_success() {
        true => Ok(response),
        false => Err(SendFailure::of_status(status, why::slack_answered_http(status), wait)),
    }
}

pub fn read<T: DeserializeOwned>(answer: &Value) -> Result<T, SendFailure> {
    T::deserialize(answer)
        .map_err(|error| SendFailure::Later { why: why::slack_answer_unreadable(error), retry_after: None })
}

/// Whether Slack refused with that code.
pub fn is(failure: &SendFailure, code: &str) -> bool {
    failure.why().argument("error") == Some(&Why::quote(code))
}

fn refusal(method: &str, answer: &Value) -> SendFailure {
    let code = answer["error"].as_str().unwrap_or("an error");
    let why = match answer["needed"].as_str() {
        Some(scope) => why::slack_refused_for_scope(code, method, scope),
        None if code == "token_expired" => why::slack_token_expired(code),
        None => why::slack_refused(code, method),
    };
    match code {
        "is_archived" | "channel_not_found" | "thread_not_found" => SendFailure::Gone(why),
        "ratelimited"
        | "rate_limited"
        | "internal_error"
        | "fatal_error"
        | "service_unavailable"
        | "request_timeout" => SendFailure::Later { why, retry_after: None },
        _ => SendFailure::Rejected(why),
    }
}

impl Api<'_> {
    /// Calls a method with a form, which every method accepts. An empty value is left out.
    pub async fn call(&self, method: &str, arguments: &[(&str, &str)]) -> Result<Value, SendFailure> {
        let given = arguments.iter().filter(|(_, value)| !value.is_empty());
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        let request = self.client.post(format!("{}/{method}", self.base)).bearer_auth(self.token.expose_secret());
        let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form).timeout(TIMEOUT);
        let answer: Value = send(request).await?.json().await.map_err(unreachable)?;
        if answer["ok"] == true { Ok(answer) } else { Err(refusal(method, &answer)) }
    }

    /// The list under `key`, page by page, until a page ends with an item that `is_enough`.
    pub async fn list<T: for<'de> Deserialize<'de>>(
        &self,
        (method, key): (&str, &str),
        arguments: &[(&str, &str)],
        is_enough: impl Fn(&T) -> bool,
    ) -> Result<Vec<T>, SendFailure> {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        for _ in 0..PAGES {
            let page = self.call(method, &[arguments, &[("limit", PAGE_SIZE), ("cursor", &cursor)]].concat()).await?;
            items.extend(read::<Vec<T>>(&page[key])?);
            cursor = page["response_metadata"]["next_cursor"].as_str().unwrap_or_default().into();
            if cursor.is_empty() || items.last().is_some_and(&is_enough) {
                break;
            }
        }
        Ok(items)
    }
}
