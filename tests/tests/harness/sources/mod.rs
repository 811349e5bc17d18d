//! Webhook Sources, from the first byte in to the reply out.

mod assessor;
mod conversation;
mod crashes;
mod door;
mod real_tools;
mod receivers;
mod slack;

use std::fs;

use anyhow::{Result, ensure};
use concierge_testkit::{Harness, eventually, until};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::sync::watch;
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::support::string;

const TOKEN: &str = "hunter2-the-webhook-secret";

/// Where replies go. It answers 200 until it is told otherwise.
struct Receiver {
    server: MockServer,
    answer: watch::Sender<ResponseTemplate>,
}

impl Receiver {
    async fn start() -> Self {
        Self::on(MockServer::builder().start().await).await
    }

    async fn on(server: MockServer) -> Self {
        let (answer, current) = watch::channel(ResponseTemplate::new(200));
        let respond = move |_: &Request| current.borrow().clone();
        Mock::given(method("POST")).respond_with(respond).mount(&server).await;
        Self { server, answer }
    }

    fn url(&self) -> String {
        format!("{}/reply", self.server.uri())
    }

    fn answers(&self, answer: ResponseTemplate) {
        self.answer.send_replace(answer);
    }

    async fn requests(&self) -> Vec<Request> {
        self.server.received_requests().await.unwrap_or_default()
    }

    /// Waits for at least that many, and returns the bodies of all.
    async fn gets(&self, count: usize) -> Result<Vec<Value>> {
        until(&format!("{count} posts to a receiver"), async || Ok(self.requests().await.len() >= count)).await?;
        self.requests().await.iter().map(|request| Ok(request.body_json()?)).collect()
    }
}

/// Saves a file as a Windows editor does, and returns its path.
fn saved(harness: &Harness, name: &str, text: &str) -> Result<String> {
    let path = harness.workspace().join(name);
    fs::write(&path, format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n")))?;
    Ok(path.to_string_lossy().into_owned())
}

fn endpoint(name: &str) -> String {
    format!("/concierge/webhook/{name}")
}

/// The arguments that add `wh-<name>`, which lists alice in `ops`, but for its secret.
fn add_arguments(name: &str, reply: &str) -> Vec<String> {
    let (id, endpoint) = (format!("wh-{name}"), endpoint(name));
    let flags = ["--id", &id, "--endpoint", &endpoint, "--reply", reply, "--allow", "alice", "--listen", "ops=all"];
    ["source", "add"].into_iter().chain(flags).map(String::from).collect()
}

/// Adds a Source with [`TOKEN`], and waits until it is served.
pub async fn add(harness: &Harness, name: &str, reply: &str, more: &[&str]) -> Result<Value> {
    let file = saved(harness, "token", TOKEN)?;
    add_with(harness, name, reply, &[&["--token-file", &file], more].concat()).await
}

async fn add_with(harness: &Harness, name: &str, reply: &str, more: &[&str]) -> Result<Value> {
    let usual = add_arguments(name, reply);
    let added =
        harness.cli().run(&usual.iter().map(String::as_str).chain(more.iter().copied()).collect::<Vec<_>>()).await?;
    until("the endpoint to open", async || is_served(harness, name).await).await?;
    Ok(added)
}

async fn is_served(harness: &Harness, name: &str) -> Result<bool> {
    let (_, body) = answer(harness.api().anonymous(Method::GET, &endpoint(name))?).await?;
    Ok(body["error"] == "method-not-allowed")
}

fn to(harness: &Harness, name: &str) -> Result<RequestBuilder> {
    harness.api().anonymous(Method::POST, &endpoint(name))
}

/// The status, and the body if it is JSON.
async fn answer(request: RequestBuilder) -> Result<(u16, Value)> {
    let response = request.send().await?;
    Ok((response.status().as_u16(), serde_json::from_slice(&response.bytes().await?).unwrap_or_default()))
}

async fn post(harness: &Harness, name: &str, event: &Value) -> Result<(u16, Value)> {
    answer(to(harness, name)?.json(event)).await
}

/// Posts what must open or reach a Ticket, and returns its id.
pub async fn request(harness: &Harness, name: &str, event: &Value) -> Result<String> {
    let (status, body) = post(harness, name, event).await?;
    ensure!(status == 202, "{status} {body}");
    string(&body["ticket_ids"][0])
}

/// alice addresses us in `ops`.
pub fn mention(id: &str, text: &str) -> Value {
    json!({"id": id, "conversation": "ops", "sender": "alice", "text": text, "mentions": true, "token": TOKEN})
}

/// A null takes the field out.
fn with(mut event: Value, fields: Value) -> Value {
    if let (Value::Object(event), Value::Object(fields)) = (&mut event, fields) {
        event.extend(fields);
        event.retain(|_, value| !value.is_null());
    }
    event
}

/// Waits until the latest message to `wh-<name>` passes the test, and returns it.
async fn delivery(harness: &Harness, name: &str, test: impl Fn(&Value) -> bool) -> Result<Value> {
    eventually(&format!("a message to wh-{name} to move on"), async || {
        let all: Vec<Value> = serde_json::from_value(harness.cli().run(&["delivery", "list"]).await?)?;
        Ok(all.into_iter().find(|message| message["channel"] == format!("wh-{name}")).filter(&test))
    })
    .await
}

/// The code of each standing alert, sorted.
async fn alerts(harness: &Harness) -> Result<Vec<String>> {
    let status = harness.cli().run(&["status"]).await?;
    let codes = status["alerts"].as_array().into_iter().flatten().map(|alert| string(&alert["why"]));
    let mut codes = codes.collect::<Result<Vec<_>>>()?;
    codes.sort();
    Ok(codes)
}
