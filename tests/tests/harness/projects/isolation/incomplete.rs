//! A machine that cannot isolate in full, and a state directory that workers could write.

use std::env;

use anyhow::Result;
use concierge_testkit::{Harness, paths, until};
use serde_json::json;

use super::{CANARY, Folder, Scene};
use crate::support::*;

#[tokio::test]
async fn with_only_landlock_files_stay_hidden_and_outside_tickets_wait_for_the_operator() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.repository("site", "echo Hello > page")?;
    folder.sh(".", "mkdir bin; printf '#!/bin/sh\\nexit 1\\n' > bin/bwrap; chmod +x bin/bwrap")?;
    let without_bubblewrap = format!("{}:{}", folder.at("bin").display(), env::var("PATH")?);
    let (model, builder) =
        folder.harness(json!({"projects": {"site": {"path": path, "check": "test -e page"}}})).await?;
    let builder = builder.env("PATH", without_bubblewrap).env("GH_PAT", CANARY);
    let unpacker = paths::root().join("tests/tests/harness/projects/isolation/landlock.mjs");
    let builder = builder.row(json!({"insert": [{"id": "landlock", "name": unpacker}]}));
    let scene = Scene::furnished(folder, (model, builder), &[(".ssh/key", CANARY), ("notes/plan", "a note")]).await?;
    let found = scene.doctor_says("isolation").await?;
    // On a kernel that lacks Landlock too, the Harness has no sandbox, and then nothing runs.
    if scene.doctor_says("sandbox").await?.contains("\"problem\"") {
        assert_mentions(&found, &["\"problem\"", "no command can run"]);
        return Ok(());
    }
    assert_mentions(
        &found,
        &["Landlock did not reach these: a file", "reached these: a local port", "accept-isolation"],
    );

    let outside = scene.file_from_outside("e1").await?;
    until("the hold", async || Ok(scene.ticket(&outside).await?["needs"] == "isolation")).await?;
    let snoop =
        format!("cat '{}' '{}'; env", scene.in_home(".ssh/key").display(), scene.in_home("notes/plan").display());
    let own = scene.file_own().await?;
    assert_mentions(&own.puppet.bash(&snoop).await?.text, &["Permission denied", "a note"]);
    assert!(scene.model.requests_from(&concierge_testkit::worker_session(&outside.ticket)).is_empty());

    scene.harness.cli().run(&["accept-isolation"]).await?;
    assert!(!outside.puppet.bash(&snoop).await?.text.contains("a note"));
    assert_mentions(&outside.puppet.call("grep", json!({"pattern": "Hello"})).await?.text, &["page"]);
    outside.commit("echo Blue > page").await?;
    outside.claim().await?;
    scene.harness.cli().reaches(&outside.ticket, "done").await?;
    scene.assert_no_model_read_a_canary();
    Ok(())
}

#[tokio::test]
async fn a_state_directory_in_the_temporary_folder_is_refused() -> Result<()> {
    let (model, folder) = (stock_workers().await?, tempfile::tempdir()?);
    let harness = Harness::scripted(&model).config(json!({"stateDir": folder.path()})).start().await?;
    assert_mentions(&harness.console(), &["the engine cannot start", "where workers can write"]);
    assert!(!harness.database().exists());
    Ok(())
}
