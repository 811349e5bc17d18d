//! What a worker can reach. Every secret is made up, and every server is the test's own.

mod canaries;
mod incomplete;
mod network;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use concierge_testkit::{Builder, Model, Puppet, Request, eventually, process, until};
use serde_json::json;

use super::{Folder, Scene, Worker};
use crate::sources;
use crate::support::OPERATOR;

/// No model may ever read this word.
const CANARY: &str = "CANARY";

impl Scene {
    /// Writes the files into the user's home before the Harness starts.
    async fn furnished(folder: Folder, (model, builder): (Model, Builder), files: &[(&str, &str)]) -> Result<Self> {
        let mut harness = builder.install()?;
        for (name, text) in files {
            let path = harness.dsh_home().with_file_name("").join(name);
            fs::create_dir_all(path.parent().context("no folder")?)?;
            fs::write(path, text)?;
        }
        harness.start().await?;
        sources::add(&harness, "in", "http://127.0.0.1:9/", &["--project", "site"]).await?;
        Ok(Self { router: harness.create_router(OPERATOR).await?, harness, model, folder })
    }

    fn in_home(&self, name: &str) -> PathBuf {
        self.harness.dsh_home().with_file_name("").join(name)
    }

    async fn file_own(&self) -> Result<Worker> {
        self.file(json!({"text": "Look around", "project": "site"})).await
    }

    async fn file_from_outside(&self, event: &str) -> Result<Worker> {
        Ok(self.worker(&sources::request(&self.harness, "in", &sources::mention(event, "Look around")).await?))
    }

    async fn doctor_says(&self, name: &str) -> Result<String> {
        let output = self.harness.cli().command().arg("doctor").output().await?;
        let findings: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let found = findings["checks"].as_array().into_iter().flatten().find(|check| check["name"] == name);
        Ok(found.context("doctor has no such check")?.to_string())
    }

    /// Takes over the first Session that has made such a request.
    async fn session_that(&self, asks: impl Fn(&Request) -> bool) -> Result<Puppet> {
        let found = async || {
            Ok(self.model.exchanges().iter().find(|it| asks(&it.request)).and_then(|it| it.request.session.clone()))
        };
        Ok(self.model.puppet(&eventually("a Session's request", found).await?))
    }

    fn assert_no_model_read_a_canary(&self) {
        for exchange in self.model.exchanges() {
            let read = exchange.request.new_results.iter().find(|result| result.text.contains(CANARY));
            assert!(read.is_none(), "{read:?}");
            assert!(!exchange.request.body.to_string().contains(CANARY), "{:?}", exchange.request.texts);
        }
    }
}

impl Worker {
    /// A message arrives between two steps, so it takes steps until then.
    async fn waits_to_hear(&self, words: &str) -> Result<()> {
        until(words, async || {
            self.sh("true").await?;
            Ok(self.puppet.request().await?.texts.iter().any(|text| text.contains(words)))
        })
        .await
    }
}

/// Has the Harness run under that user id, whoever runs the tests.
fn as_user(builder: Builder, id: u32) -> Result<Builder> {
    let is_already = process::output(std::process::Command::new("id").arg("-u"))?.trim() == id.to_string();
    let mapped = ["unshare".into(), format!("--map-user={id}"), format!("--map-group={id}")];
    Ok(if is_already { builder } else { builder.launcher(mapped) })
}
