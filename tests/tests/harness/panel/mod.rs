//! The panel, in Chromium.

mod chat;
mod diff;
mod goal;
mod inbox;
mod live;
mod notes;
mod projects;
mod review;
mod stats;
mod troubles;
mod week;

use anyhow::Result;
use concierge_testkit::{Browser, Harness};
use reqwest::Method;
use serde_json::{Value, json};

const ROUTE: &str = "/api/concierge/panel";

async fn open(browser: &mut Browser, harness: &Harness, language: &str) -> Result<()> {
    browser.step("open", json!({"url": harness.api().login_url()?.as_str(), "language": language})).await.map(drop)
}

async fn sees(browser: &mut Browser, texts: &[&str]) -> Result<()> {
    browser.step("sees", json!({"texts": texts})).await.map(drop)
}

async fn get(harness: &Harness, path: &str) -> Result<(u16, Value)> {
    let response = harness.api().logged_in(Method::GET, &format!("{ROUTE}{path}"))?.send().await?;
    assert_eq!(response.headers()["cache-control"], "no-store");
    Ok((response.status().as_u16(), response.json().await?))
}

async fn post(harness: &Harness, action: Value) -> Result<(u16, Value)> {
    let response = harness.api().logged_in(Method::POST, &format!("{ROUTE}/action"))?.json(&action).send().await?;
    Ok((response.status().as_u16(), response.json().await?))
}
