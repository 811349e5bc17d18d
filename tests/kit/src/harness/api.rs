//! The Harness's HTTP API, as its own browser page uses it.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::header::{COOKIE, SET_COOKIE};
use reqwest::{Client, Method, RequestBuilder, Url};
use serde_json::{Value, json};
use tokio::sync::watch;

const CALL_TIMEOUT: Duration = Duration::from_secs(60);

/// Clones share one login, which follows the Harness to its new port after a restart.
#[derive(Clone)]
pub struct Api {
    client: Client,
    login: watch::Sender<Option<Login>>,
}

#[derive(Clone)]
struct Login {
    url: Url,
    cookie: String,
}

impl Api {
    pub(super) fn new() -> Result<Self> {
        let client = crate::http_client()?;
        Ok(Self { client, login: watch::Sender::new(None) })
    }

    pub(super) async fn log_in(&self, url: &str) -> Result<()> {
        let response = self.client.get(url).timeout(CALL_TIMEOUT).send().await?;
        let header = response.headers().get(SET_COOKIE).context("the login URL set no cookie")?.to_str()?;
        let cookie = header.split(';').next().unwrap_or_default().to_owned();
        self.login.send_replace(Some(Login { url: url.parse()?, cookie }));
        Ok(())
    }

    /// The URL that logs a browser in.
    pub fn login_url(&self) -> Result<Url> {
        Ok(self.login()?.url)
    }

    /// A request to the Harness's port without the login, as a webhook's sender makes it.
    pub fn anonymous(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        Ok(self.client.request(method, self.login()?.url.join(path)?))
    }

    /// A request with the login, as the page makes it.
    pub fn logged_in(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        Ok(self.anonymous(method, path)?.header(COOKIE, self.login()?.cookie))
    }

    /// Calls a remote method, such as `agentPresets/list`, and returns its value.
    pub async fn call(&self, method: &str, args: Value) -> Result<Value> {
        let body = json!({ "type": "client-request", "rpcId": "1", "method": method, "payload": { "args": args } });
        let request = self.logged_in(Method::POST, &format!("/api/{method}"))?.timeout(CALL_TIMEOUT).json(&body);
        let mut answer: Value = request.send().await?.error_for_status()?.json().await?;
        ensure!(answer["result"]["ok"] == true, "{method} failed: {}", answer["result"]["error"]);
        Ok(answer["result"]["value"].take())
    }

    /// [`Self::call`] for the many methods whose one argument is named `request`.
    pub async fn request(&self, method: &str, request: Value) -> Result<Value> {
        self.call(method, json!({ "request": request })).await
    }

    /// Every Session that the Harness knows, loaded or not.
    pub async fn sessions(&self) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.call("session/list", json!({ "_request": {} })).await?["items"].take())?)
    }

    fn login(&self) -> Result<Login> {
        self.login.borrow().clone().context("the Harness has not been started")
    }
}
