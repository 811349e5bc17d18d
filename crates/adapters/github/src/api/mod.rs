//! Calls to GitHub's REST API.

mod answer;
mod app;
mod failure;
mod pace;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use concierge_ports::records::time::Timestamp;
use concierge_ports::text::clip;
use concierge_ports::why::{self, Why};
use reqwest::header::{ACCEPT, HeaderName, IF_NONE_MATCH, USER_AGENT};
use reqwest::{Client, Method, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

pub use self::answer::{Answer, Validator};
pub use self::failure::Failure;
use self::pace::Pace;
pub use self::pace::{Accounts, LONGEST_WAIT};
use crate::config::Config;
use crate::wire::{App, User};

const PAGE_SIZE: usize = 100;
const PAGE_LIMIT: usize = 100;
const REDIRECT_LIMIT: usize = 5;
/// How many bytes of a download are kept, counted from its end.
const DOWNLOAD_BYTES: usize = 2 << 20;
const DOWNLOAD_TIME: Duration = Duration::from_mins(1);

/// The client for one Source. A method's `target` is a path relative to the API's base, or a URL that GitHub gave.
pub struct Api {
    pub config: Config,
    client: Client,
    token: SecretString,
    pace: Arc<Mutex<Pace>>,
    /// The end of a rate limit that an earlier engine stored.
    limited_until: Timestamp,
}

pub struct List<T> {
    pub items: Vec<T>,
    /// The last page's validator, if that page has room, so that a new item would change it.
    pub end: Option<Validator>,
    is_one_page: bool,
}

impl<T> List<T> {
    /// A validator for the whole list. Only a list of one page has one.
    pub fn whole(&self) -> Option<Validator> {
        self.end.clone().filter(|_| self.is_one_page)
    }
}

impl Api {
    pub fn new(
        client: Client,
        accounts: &Accounts,
        config: Config,
        token: SecretString,
        limited_until: Timestamp,
    ) -> Self {
        Self { pace: accounts.pace(&config), config, client, token, limited_until }
    }

    /// GitHub serves notifications to classic tokens only.
    pub fn has_notifications(&self) -> bool {
        self.config.app_id.is_none() && !self.is_fine_grained()
    }

    pub fn is_fine_grained(&self) -> bool {
        self.token.expose_secret().starts_with("github_pat_")
    }

    /// A message of GitHub's, as it may be stored and shown.
    pub fn quote(&self, message: &str) -> Why {
        failure::quote(message, self.token.expose_secret()).unwrap_or_default()
    }

    /// The token for a call: the Source's own, or an installation token for the App.
    async fn bearer(&self) -> Result<SecretString, Failure> {
        let Some((app_id, repository)) = self.config.app_id.as_ref().zip(self.config.repositories.first()) else {
            return Ok(self.token.clone());
        };
        let kept = self.pace.lock().await.installation_tokens.get(repository).cloned();
        if let Some((token, _)) = kept.filter(|(_, at)| at.elapsed().is_ok_and(|age| age < app::TOKEN_LIFE)) {
            return Ok(token);
        }
        let (jwt, path) = (app::jwt(app_id, &self.token)?, format!("repos/{repository}/installation"));
        let installation: Value = self.call_as(&jwt, Method::GET, &path, None, None).await?.json()?;
        let path = format!("app/installations/{}/access_tokens", installation["id"].as_u64().unwrap_or_default());
        let issued: Value = self.call_as(&jwt, Method::POST, &path, None, Some(&json!({}))).await?.json()?;
        let token = SecretString::from(issued["token"].as_str().unwrap_or_default());
        self.pace.lock().await.installation_tokens.insert(repository.clone(), (token.clone(), SystemTime::now()));
        Ok(token)
    }

    async fn login(&self) -> Result<String, Failure> {
        let Some(app_id) = &self.config.app_id else { return Ok(self.get("user").await?.json::<User>()?.login) };
        let app: App = self.call_as(&app::jwt(app_id, &self.token)?, Method::GET, "app", None, None).await?.json()?;
        Ok(format!("{}[bot]", app.slug.unwrap_or_default()))
    }

    /// Checks that the token belongs to `--account`. With another account's token we would not recognise our own
    /// comments, and would repeat and answer them.
    pub async fn confirm_account(&self) -> Result<(), Failure> {
        let digest = Sha256::digest(self.token.expose_secret()).into();
        if self.pace.lock().await.own_tokens.contains(&digest) {
            return Ok(());
        }
        let login = self.login().await?;
        if !self.config.is_us(&login) {
            let (owner, account) = (clip(&login, 100), &self.config.account);
            return Err(Failure::Unusable(why::github_token_of_other(owner, account)));
        }
        self.pace.lock().await.own_tokens.push(digest);
        Ok(())
    }

    /// How much longer no call may be made.
    pub async fn limit(&self) -> Option<Duration> {
        self.limit_of(&*self.pace.lock().await)
    }

    fn limit_of(&self, pace: &Pace) -> Option<Duration> {
        let inherited = self.limited_until.since(Timestamp(jiff::Timestamp::now().as_millisecond()));
        pace.limit().max(Some(inherited).filter(|wait| !wait.is_zero() && *wait <= LONGEST_WAIT))
    }

    pub async fn get(&self, target: &str) -> Result<Answer, Failure> {
        self.get_if(target, None).await
    }

    pub async fn get_if(&self, target: &str, condition: Option<(HeaderName, &str)>) -> Result<Answer, Failure> {
        self.call(Method::GET, target, condition, None).await
    }

    /// Asks whether an answer has changed. If it has not, the call costs no quota.
    pub async fn revalidate(&self, validator: &Validator) -> Result<Answer, Failure> {
        self.get_if(&validator.url, Some((IF_NONE_MATCH, &validator.etag))).await
    }

    pub async fn list<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<List<T>, Failure> {
        self.list_with(path, query, Answer::json).await
    }

    /// Reads every page of a list. `items_of` takes the items out of a page.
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
        Err(Failure::Broken(why::github_list_too_long(PAGE_LIMIT)))
    }

    pub async fn create(&self, path: &str, body: &Value) -> Result<Answer, Failure> {
        self.call(Method::POST, path, None, Some(body)).await
    }

    pub async fn put(&self, path: &str, body: &Value) -> Result<Answer, Failure> {
        self.call(Method::PUT, path, None, Some(body)).await
    }

    pub async fn patch(&self, path: &str, body: &Value) -> Result<Answer, Failure> {
        self.call(Method::PATCH, path, None, Some(body)).await
    }

    /// Returns the end of a file for which GitHub redirects to another host. That host is never given the token.
    pub async fn download(&self, path: &str) -> Result<Vec<u8>, Failure> {
        let url = self.resolve(&self.config.api_base, path)?;
        let answer = self.exchange(&self.bearer().await?, Method::GET, url, None, None).await?;
        let elsewhere = answer.header("location").and_then(|location| answer.url.join(location).ok());
        let Some(url) = elsewhere.filter(|url| ["https", self.config.api_base.scheme()].contains(&url.scheme())) else {
            return Err(Failure::Status { status: answer.status, message: None, retry_after: None });
        };
        let (mut response, mut end) =
            (self.client.get(url).timeout(DOWNLOAD_TIME).send().await?.error_for_status()?, Vec::new());
        while let Some(chunk) = response.chunk().await? {
            end.extend_from_slice(&chunk);
            if end.len() > 2 * DOWNLOAD_BYTES {
                end.drain(..end.len() - DOWNLOAD_BYTES);
            }
        }
        Ok(end)
    }

    async fn call(
        &self,
        method: Method,
        target: &str,
        condition: Option<(HeaderName, &str)>,
        body: Option<&Value>,
    ) -> Result<Answer, Failure> {
        let outcome = self.call_as(&self.bearer().await?, method, target, condition, body).await;
        if outcome.as_ref().is_err_and(|failure| failure.has_status(StatusCode::UNAUTHORIZED)) {
            self.pace.lock().await.installation_tokens.clear();
        }
        outcome
    }

    async fn call_as(
        &self,
        token: &SecretString,
        method: Method,
        target: &str,
        condition: Option<(HeaderName, &str)>,
        body: Option<&Value>,
    ) -> Result<Answer, Failure> {
        let mut url = self.resolve(&self.config.api_base, target)?;
        // A review, and a reaction that is there already, are answered with 200.
        let is_creation = method == Method::POST && !target.ends_with("/reviews") && !target.ends_with("/reactions");
        let expected: &[_] = if is_creation {
            &[StatusCode::CREATED]
        } else if target.ends_with("/merge-async") {
            &[StatusCode::OK, StatusCode::ACCEPTED]
        } else {
            &[StatusCode::OK, StatusCode::CREATED]
        };
        for _ in 0..=REDIRECT_LIMIT {
            let answer = self.exchange(token, method.clone(), url, condition.clone(), body).await?;
            if expected.contains(&answer.status) || answer.is_unchanged() && condition.is_some() {
                return Ok(answer);
            }
            match (answer.status.as_u16(), answer.header("location")) {
                (301 | 302 | 307 | 308, Some(location)) => url = self.resolve(&answer.url, location)?,
                _ => {
                    let message = match answer.header("x-github-sso") {
                        Some(_) => Some(why::github_needs_sso()),
                        None => failure::explanation(&answer.body, token.expose_secret()),
                    };
                    let retry_after = answer.seconds("retry-after").map(|wait| wait.min(LONGEST_WAIT));
                    return Err(Failure::Status { status: answer.status, message, retry_after });
                }
            }
        }
        Err(Failure::Broken(why::github_redirected_too_often(REDIRECT_LIMIT)))
    }

    async fn exchange(
        &self,
        token: &SecretString,
        method: Method,
        url: Url,
        condition: Option<(HeaderName, &str)>,
        body: Option<&Value>,
    ) -> Result<Answer, Failure> {
        let mut request = (self.client.request(method, url))
            .timeout(self.config.timeout)
            .bearer_auth(token.expose_secret())
            .header(ACCEPT, "application/vnd.github+json")
            .header(USER_AGENT, format!("dsh-concierge/{}", self.config.account))
            .header("x-github-api-version", "2022-11-28");
        if let Some((name, value)) = condition {
            request = request.header(name, value);
        }
        let mut pace = self.pace.lock().await;
        if let Some(wait) = self.limit_of(&pace) {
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

    /// Every call carries the token, so a URL outside the API's base is refused.
    fn resolve(&self, from: &Url, target: &str) -> Result<Url, Failure> {
        let url = from.join(target).ok().filter(|url| url.as_str().starts_with(self.config.api_base.as_str()));
        url.ok_or_else(|| Failure::Unusable(why::github_left_api_base()))
    }
}
