//! Chromium, driven by the steps in `tests/browser`. A test says what happens around the page, and a step what the
//! operator does and sees there.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use crate::{package, paths};

/// Dropping it closes its input, at which it ends with its browser.
pub struct Browser {
    input: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
    _driver: Child,
}

/// The first Chromium or Chrome on `PATH`.
pub fn chromium() -> Option<PathBuf> {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
    names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name))).find(|path| path.is_file())
}

impl Browser {
    pub fn start() -> Result<Self> {
        package::provide_tool("playwright-core")?;
        let mut driver = Command::new("node")
            .arg(paths::root().join("tests/browser/driver.mjs"))
            .arg(chromium().context("there is no chromium on PATH")?)
            .arg(paths::target().join("screenshots"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = driver.stdin.take().zip(driver.stdout.take()).context("the driver has no pipes")?;
        Ok(Self { input, answers: BufReader::new(output).lines(), _driver: driver })
    }

    /// Runs the exported function of that name, and returns its result.
    pub async fn step(&mut self, name: &str, arguments: Value) -> Result<Value> {
        self.input.write_all(format!("{}\n", json!({"name": name, "arguments": arguments})).as_bytes()).await?;
        let mut answer: Value = serde_json::from_str(&self.answers.next_line().await?.context("the driver ended")?)?;
        match answer["error"].as_str() {
            Some(error) => bail!("in the browser, {name} {arguments:.200}: {error}"),
            None => Ok(answer["result"].take()),
        }
    }
}
