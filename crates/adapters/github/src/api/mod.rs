//! Calls to GitHub's REST API.

mod answer;
mod failure;
mod pace;

use std::sync::Arc;
use std::time::Duration;

use concierge_ports::text::clip;
use reqwest::header::{ACCEPT, HeaderName, IF_NONE_MATCH, USER_AGENT};
use reqwest::{Client, Method, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

pub use self::answer::{Answer, Validator};
pub use self::failure::Failure;
use self::pace::Pace;
pub use self::pace::{Accounts, LONGEST_WAIT};
use crate::config::Config;
use crate::wire::User;

const PAGE_SIZE: usize = 100;
const PAGE_LIMIT: usize = 100;
const REDIRECT_LIMIT: usize = 5;

/// A target is a path relative to the base, or a URL that GitHub gave.
pub struct Api {
    pub config: Config,
    client: Client,
    token: SecretString,
    pace: Arc<Mutex<Pace>>,
}

pub struct List<T> {
    pub items: Vec<T>,
    /// That of the last page, if one more item would have to appear there.
    pub end: Option<Validator>,
    pub is_one_page: bool,
}

impl Api {
    pub fn new(client: Client, accounts: &Accounts, config: Config, token: SecretString) -> Self {
        Self { pace: accounts.pace(&config), config, client, token }
    }

    /// With another account's token we would not know our own comments: we would repeat them, and answer them.
    pub async fn confirm_account(&self) -> Result<(), Failure> {
        let digest = Sha256::digest(self.token.expose_secret()).into();
        if self.pace.lock().await.own_tokens.contains(&digest) {
            return Ok(());
        }
        let User { login, .. } = self.get("user").await?.json()?;
        if !self.config.is_us(&login) {
            let (owner, account) = (clip(&login, 100), &self.config.account);
            return Err(Failure::Unusable(format!("the token belongs to {owner}, but --account is {account}")));
        }
        self.pace.lock().await.own_tokens.push(digest);
        Ok(())
    }

    /// How much longer no call may be made.
    pub async fn limit(&self) -> Option<Duration> {
        self.pace.lock().await.limit()
    }

    pub async fn get(&self, target: &str) -> Result<Answer, Failure> {
        self.get_if(target, None).await
    }

    pub async fn get_if(&self, target: &str, condition: Option<(HeaderName, &str)>) -> Result<Answer, Failure> {
        self.call(Method::GET, target, condition, None).await
    }

    /// Asks whether it still holds. A yes costs no quota.
    pub async fn revalidate(&self, validator: &Validator) -> Result<Answer, Failure> {
        self.get_if(&validator.url, Some((IF_NONE_MATCH, &validator.etag))).await
    }

    pub async fn list<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<List<T>, Failure> {
        self.list_with(path, query, Answer::json).await
    }

    /// Every page of a list, each opened by `items_of`.
    pub async fn list_with<T>(
        &self,
        path: &str,
        query: &[(&str, &str)],
        items_of: impl Fn(&Answer) -> Result<Vec<T>, Failure>,
    ) -> Result<List<T>, Failure> {
        let mut first = self.resolve(&self.config.api_base, path)?;
        first.query_pairs_mut().extend_pairs(query).append_pair("per_page", &PAGE_SIZE.to_string());
        let (mut target, mut items, mut bytes) = (first.to_string(), Vec::new(), 0);
        for pages in 1..=PAGE_LIMIT {
            let answer = self.get(&target).await?;
            bytes += answer.body.len();
            if bytes > answer::BODY_LIMIT {
                return Err(answer::too_large());
            }
            let page = items_of(&answer)?;
            let has_room = page.len() < PAGE_SIZE;
            items.extend(page);
            match answer.next_page() {
                Some(next) => target = next,
                None => {
                    return Ok(List { items, end: answer.validator().filter(|_| has_room), is_one_page: pages == 1 });
                }
            }
        }
        Err(Failure::Broken(format!("GitHub's list has more than {PAGE_LIMIT} pages")))
    }

    pub async fn create(&self, path: &str, body: &Value) -> Result<Answer, Failure> {
        self.call(Method::POST, path, None, Some(body)).await
    }

    pub async fn put(&self, path: &str, body: &Value) -> Result<Answer, Failure> {
        self.call(Method::PUT, path, None, Some(body)).await
    }

    async fn call(
        &self,
        method: Method,
        target: &str,
        condition: Option<(HeaderName, &str)>,
        body: Option<&Value>,
    ) -> Result<Answer, Failure> {
        let mut url = self.resolve(&self.config.api_base, target)?;
        let expected = if method == Method::POST { StatusCode::CREATED } else { StatusCode::OK };
        for _ in 0..=REDIRECT_LIMIT {
            let answer = self.exchange(method.clone(), url, condition.clone(), body).await?;
            if answer.status == expected || answer.is_unchanged() && condition.is_some() {
                return Ok(answer);
            }
            match (answer.status.as_u16(), answer.header("location")) {
                (301 | 302 | 307 | 308, Some(location)) => url = self.resolve(&answer.url, location)?,
                _ => {
                    let message = failure::explanation(&answer.body, self.token.expose_secret());
                    let retry_after = answer.seconds("retry-after").map(|wait| wait.min(LONGEST_WAIT));
                    return Err(Failure::Status { status: answer.status, message, retry_after });
                }
            }
        }
        Err(Failure::Broken(format!("GitHub redirected more than {REDIRECT_LIMIT} times")))
    }

    async fn exchange(
        &self,
        method: Method,
        url: Url,
        condition: Option<(HeaderName, &str)>,
        body: Option<&Value>,
    ) -> Result<Answer, Failure> {
        let mut request = (self.client.request(method, url))
            .timeout(self.config.timeout)
            .bearer_auth(self.token.expose_secret())
            .header(ACCEPT, "application/vnd.github+json")
            .header(USER_AGENT, format!("dsh-concierge/{}", self.config.account))
            .header("x-github-api-version", "2022-11-28");
        if let Some((name, value)) = condition {
            request = request.header(name, value);
        }
        let mut pace = self.pace.lock().await;
        if let Some(wait) = pace.limit() {
            return Err(Failure::Limited(wait));
        }
        let response = match body {
            None => request.send().await,
            Some(body) => {
                pace.wait_to_write().await;
                let response = request.json(body).send().await;
                pace.note_write();
                response
            }
        };
        let answer = Answer::read(response?).await?;
        pace.note(&answer).map_or(Ok(answer), |wait| Err(Failure::Limited(wait)))
    }

    /// Every call carries the token, so none may leave the base.
    fn resolve(&self, from: &Url, target: &str) -> Result<Url, Failure> {
        let url = from.join(target).ok().filter(|url| url.as_str().starts_with(self.config.api_base.as_str()));
        url.ok_or_else(|| Failure::Unusable("GitHub pointed to an address outside --api-base".into()))
    }
}
