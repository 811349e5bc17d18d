//! `cargo xtask run --sample`: a scratch home with a made-up week in it.

use std::fs;
use std::process::Command;

use anyhow::Result;
use concierge_testkit::package::Packed;
use concierge_testkit::{Harness, Model, paths, process, stock};
use serde_json::json;

use crate::system;

/// The model is always the scripted one, so that made-up work costs nothing.
pub async fn start(packed: Packed) -> Result<Harness> {
    system::provide(&[system::SANDBOX, system::PROCESS_TOOLS])?;
    let home = paths::target().join("sample");
    if home.exists() {
        fs::remove_dir_all(&home)?;
    }
    let model = Model::start(async |request| stock::unhurried(&request)).await?;
    let builder = Harness::scripted(&model).home(home).package(packed.dir).config(json!({"panelActions": true}));
    let mut harness = builder.install()?;
    process::run(process::cargo().args(["build", "--workspace", "--bin", "sample"]))?;
    let sample = paths::target().join("debug/sample");
    process::run(Command::new(sample).arg(harness.state_dir()).arg(format!("{}/replies", model.url())))?;
    harness.start().await?;
    Ok(harness)
}
