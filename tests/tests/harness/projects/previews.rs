//! A result's preview, with a real server in the sandbox.

use std::fs;

use anyhow::{Context, Result, ensure};
use concierge_testkit::process::is_alive;
use concierge_testkit::{http_client, until};
use reqwest::{Response, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::{Folder, Scene, Worker};
use crate::support::*;

/// It serves the file that `setup` builds, and listens on only one loopback address.
const SERVER: &str = r#"
process.title = "page-server"
const page = require("fs").readFileSync("built", "utf8")
if (!page) throw new Error("There is " + "nothing to serve")
require("http").createServer((_, response) => response.end(page)).listen(process.env.PORT, "127.0.0.1")
"#;

pub fn project(folder: &Folder) -> Result<Value> {
    let path = folder
        .repository("served", &format!("echo Hello > page; echo built > .gitignore; echo '{SERVER}' > server.cjs"))?;
    Ok(json!({"path": path, "setup": "cat page > built || true", "preview": "node server.cjs"}))
}

struct Preview {
    link: Url,
    process: u32,
}

impl Preview {
    async fn start(scene: &Scene, result: &Worker) -> Result<Self> {
        let output = scene.harness.cli().command().args(["ticket", "preview", &result.ticket]).output().await?;
        ensure!(output.status.success(), "{output:?}");
        let link = Url::parse(String::from_utf8(output.stdout)?.trim())?;
        let server = scene.harness.descendants()?.into_iter().find(|(_, program)| program.contains("page-server"));
        let preview = Self { link, process: server.context("no server is running")?.0 };
        assert_eq!(preview.get(preview.link.authority()).await?.text().await?, "Howdy\n");
        Ok(preview)
    }

    /// Only a browser is sure to resolve a name under `.localhost`.
    async fn get(&self, host: &str) -> Result<Response> {
        let port = self.link.port().context("the link has no port")?;
        Ok(http_client()?.get(format!("http://127.0.0.1:{port}/")).header("host", host).send().await?)
    }

    async fn ends(&self) -> Result<()> {
        until("the server to end", async || Ok(!is_alive(self.process)?)).await
    }
}

async fn stop(scene: &Scene, result: &Worker) -> Result<()> {
    let output = scene.harness.cli().command().args(["ticket", "preview", &result.ticket, "--stop"]).output().await?;
    ensure!(output.status.success(), "{output:?}");
    Ok(())
}

fn copies(scene: &Scene) -> Result<usize> {
    let folders = [fs::read_dir(scene.harness.worker_dir(""))?, fs::read_dir(scene.harness.worker_dir(".borrowed"))?];
    let entries = folders.into_iter().flatten().flatten();
    Ok(entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("preview.")).count())
}

async fn no_copy_is_left(scene: &Scene) -> Result<()> {
    until("the preview's copy to be removed", async || Ok(copies(scene)? == 0)).await
}

pub async fn a_failing_command_shows_its_log(scene: &Scene, broken: &Worker) -> Result<()> {
    let printed = scene.harness.cli().failure(&["ticket", "preview", &broken.ticket]).await?;
    assert_mentions(&printed, &["There is nothing to serve"]);
    no_copy_is_left(scene).await
}

pub async fn the_link_serves_the_result_until_it_is_stopped(scene: &Scene, result: &Worker) -> Result<()> {
    let preview = Preview::start(scene, result).await?;
    let (name, port) = preview.link.authority().split_once(':').context("the link has no port")?;
    assert!(name.ends_with(".localhost"), "{name}");
    for other in ["localhost", "127.0.0.1"] {
        assert_eq!(preview.get(&format!("{other}:{port}")).await?.status(), StatusCode::MISDIRECTED_REQUEST);
    }
    assert_ne!(copies(scene)?, 0);
    stop(scene, result).await?;
    preview.ends().await?;
    no_copy_is_left(scene).await
}

pub async fn a_kill_leaves_nothing(scene: &mut Scene, result: &Worker) -> Result<()> {
    let preview = Preview::start(scene, result).await?;
    scene.harness.kill_engine().await?;
    preview.ends().await?;
    no_copy_is_left(scene).await?;
    // The Ticket has the old link until the engine's next look, which this test does not wait for.
    stop(scene, result).await?;

    let preview = Preview::start(scene, result).await?;
    scene.harness.kill().await?;
    preview.ends().await?;
    scene.harness.start().await?;
    no_copy_is_left(scene).await?;
    stop(scene, result).await
}

pub async fn landing_stops_it(scene: &Scene, result: &Worker) -> Result<()> {
    let preview = Preview::start(scene, result).await?;
    scene.harness.cli().run(&["ticket", "land", &result.ticket]).await?;
    scene.lands(result).await?;
    preview.ends().await?;
    until("it to read as stopped", async || Ok(scene.ticket(result).await?["preview"]["state"] == "stopped")).await?;
    no_copy_is_left(scene).await
}
