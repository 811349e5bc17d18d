//! One build that both lints and compiles every target. A separate `cargo clippy` would check each dependency again.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use concierge_testkit::process;
use serde_json::Value;

pub struct Build {
    /// The debug engine.
    pub engine: PathBuf,
    pub suites: Vec<Suite>,
    with_containers: bool,
}

/// An executable of tests.
pub struct Suite {
    pub name: String,
    pub executable: PathBuf,
    /// Its package's directory, where cargo would run it.
    pub dir: PathBuf,
}

impl Build {
    /// Fails on any warning. Cargo repeats those of a crate that it need not compile again.
    pub fn new(with_containers: bool) -> Result<Self> {
        let mut build = cargo("build", with_containers);
        let mut child = build.args(["--all-targets", "--message-format=json"]).stdout(Stdio::piped()).spawn()?;
        let (mut engine, mut suites, mut is_clean) = (None, Vec::new(), true);
        for line in BufReader::new(child.stdout.take().context("cargo has no pipe")?).lines() {
            let message: Value = serde_json::from_str(&line?)?;
            if message["reason"] == "compiler-message" {
                eprint!("{}", text(&message["message"]["rendered"])?);
                is_clean = false;
            }
            let Some(executable) = message["executable"].as_str().map(PathBuf::from) else { continue };
            let (name, is_test) = (text(&message["target"]["name"])?, message["profile"]["test"] == true);
            if is_test && message["target"]["test"] == true {
                let dir = PathBuf::from(text(&message["manifest_path"])?).with_file_name("");
                suites.push(Suite { name: name.to_owned(), executable, dir });
            } else if !is_test && name == "concierge" {
                engine = Some(executable);
            }
        }
        ensure!(child.wait()?.success(), "the build failed");
        ensure!(is_clean, "warnings are denied");
        suites.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { engine: engine.context("cargo built no engine")?, suites, with_containers })
    }

    pub fn doctests(&self) -> Command {
        let mut command = cargo("test", self.with_containers);
        command.args(["--doc", "--no-fail-fast", "--quiet"]);
        command
    }
}

fn cargo(subcommand: &str, with_containers: bool) -> Command {
    let mut command = process::cargo();
    command.args([subcommand, "--locked", "--workspace"]).env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver");
    command.args(with_containers.then_some("--features=concierge-testkit/containers"));
    command
}

fn text(value: &Value) -> Result<&str> {
    value.as_str().with_context(|| format!("cargo gave {value} in place of a string"))
}
