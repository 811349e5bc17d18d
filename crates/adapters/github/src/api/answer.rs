//! One response, read whole.

use std::time::Duration;

use concierge_ports::records::time::Timestamp;
use concierge_ports::why;
use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Failure;

/// The most bytes of one answer, and of all the pages of one list together. A hundred comments of the greatest length
/// fit.
pub const BODY_LIMIT: usize = 64 << 20;

pub struct Answer {
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// When GitHub answered, by its own clock. The other times in its answers are on that clock too.
    pub date: Timestamp,
}

/// The URL and ETag with which to ask whether an answer has changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Validator {
    pub url: String,
    pub etag: String,
}

impl Answer {
    pub async fn read(mut response: Response) -> Result<Self, Failure> {
        if response.content_length().is_some_and(|length| length > BODY_LIMIT as u64) {
            return Err(too_large());
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            if body.len() + chunk.len() > BODY_LIMIT {
                return Err(too_large());
            }
            body.extend_from_slice(&chunk);
        }
        let (url, status, headers) = (response.url().clone(), response.status(), response.headers().clone());
        let answer = Self { url, status, headers, body, date: Timestamp(jiff::Timestamp::now().as_millisecond()) };
        Ok(Self { date: answer.time("date").unwrap_or(answer.date), ..answer })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn seconds(&self, name: &str) -> Option<Duration> {
        self.header(name)?.trim().parse().ok().map(Duration::from_secs)
    }

    pub fn time(&self, name: &str) -> Option<Timestamp> {
        let time = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(self.header(name)?).ok()?;
        Some(Timestamp(time.as_millisecond()))
    }

    pub fn is_unchanged(&self) -> bool {
        self.status == StatusCode::NOT_MODIFIED
    }

    pub fn validator(&self) -> Option<Validator> {
        Some(Validator { url: self.url.to_string(), etag: self.header("etag")?.to_owned() })
    }

    pub fn next_page(&self) -> Option<String> {
        self.header("link")?.split('<').find_map(|link| {
            let (url, parameters) = link.split_once('>')?;
            parameters.contains(r#"rel="next""#).then(|| url.to_owned())
        })
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        // The parser's message can quote the body, which must not be stored.
        serde_json::from_slice(&self.body).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            Failure::Broken(why::github_answer_not_json(line, column))
        })
    }
}

pub fn too_large() -> Failure {
    Failure::Broken(why::github_answer_too_large(BODY_LIMIT >> 20))
}
