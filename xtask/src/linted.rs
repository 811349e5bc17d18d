//! One build that both lints and compiles every target. A separate `cargo clippy` would check each dependency again.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use concierge_testkit::process;

use crate::artifacts::{executables, text};

pub struct Build {
    /// The debug engine.
    pub engine: PathBuf,
    pub suites: Vec<Suite>,
}

/// An executable of tests.
pub struct Suite {
    pub name: String,
    pub executable: PathBuf,
    /// Its package's directory, where cargo would run it.
    pub dir: PathBuf,
}

impl Build {
    /// Fails on any warning.
    pub fn new(with_containers: bool) -> Result<Self> {
        let (mut engine, mut suites) = (None, Vec::new());
        for message in executables(&mut cargo(with_containers))? {
            let executable = PathBuf::from(text(&message["executable"])?);
            let (name, is_test) = (text(&message["target"]["name"])?, message["profile"]["test"] == true);
            if is_test && message["target"]["test"] == true {
                let dir = PathBuf::from(text(&message["manifest_path"])?).with_file_name("");
                suites.push(Suite { name: name.to_owned(), executable, dir });
            } else if !is_test && name == "concierge" {
                engine = Some(executable);
            }
        }
        suites.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { engine: engine.context("cargo built no engine")?, suites })
    }
}

fn cargo(with_containers: bool) -> Command {
    let mut command = process::cargo();
    command.args(["build", "--locked", "--workspace", "--all-targets"]).env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver");
    command.args(with_containers.then_some("--features=concierge-testkit/containers"));
    command
}
